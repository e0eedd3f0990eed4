#include "cli/bench/bench.h"
#include "cli/util/memory.h"
#include "cli/util/terminal.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

/* Of the calls in a row, the first are verified, up to either limit. */
enum { VERIFIED_CALLS = 256, VERIFIED_BYTES = 8 << 20 };

/* Unless turns are timed, each is about this many bytes, a call counting as more. */
enum { TURN_BYTES = 8 << 20, CALL_BYTES = 100 };

static const double TURN_SECONDS = 2e-3; /* less than the scheduler's time slice */

struct table *bench_add_table(struct bench *bench, struct table heading)
{
    struct table **end = &bench->tables;
    while (*end)
        end = &(*end)->next;
    heading.has_peers = heading.columns.count == 0;
    if (heading.has_peers)
        heading.columns = bench->routines;
    if (bench->operation == OPERATION_FILL) {
        char *const title = heading.title;
        heading.title = xasprintf("memset: %s", title);
        free(title);
    }
    heading.rounds = bench->rounds;
    heading.turn_seconds = TURN_SECONDS;
    heading.rows = xcalloc(heading.planned_rows, sizeof *heading.rows);
    *end = xcalloc(1, sizeof **end);
    **end = heading;
    return *end;
}

void tables_free(struct table *first)
{
    while (first) {
        struct table *next = first->next;
        for (size_t i = 0; i < first->row_count; i++)
            free(first->rows[i].label);
        free(first->rows);
        free(first->title);
        free(first);
        first = next;
    }
}

struct row *table_add_row(struct table *table, char *label, double bytes)
{
    assert(table->row_count < table->planned_rows);
    struct row *const row = &table->rows[table->row_count++];
    row->label = label;
    row->bytes = bytes;
    row->calls = 1;
    return row;
}

static void verify(struct routine routine, struct workload workload)
{
    const struct call *const end = workload.calls + smaller(workload.count, VERIFIED_CALLS);
    size_t bytes = 0;
    for (const struct call *call = workload.calls; call < end && bytes < VERIFIED_BYTES; call++) {
        if (call->size)
            routine_verify(routine, workload.buffers.dst + call->dst,
                           workload.buffers.src + call->src, call->size);
        bytes += call->size;
    }
}

struct row *table_add_calls(struct table *table, char *label, struct workload workload)
{
    size_t bytes = 0;
    for (size_t k = 0; k < workload.count; k++)
        bytes += workload.calls[k].size;
    struct row *const row = table_add_row(table, label, (double)bytes / (double)workload.count);
    row->calls = workload.count;
    const size_t repeats = 1 + TURN_BYTES / (bytes + workload.count * CALL_BYTES);
    for (size_t i = 0; i < table->columns.count; i++) {
        verify(table->columns.routines[i], workload);
        row->jobs[i] = (struct calls_job){workload, table->columns.routines[i]};
        row->contestants[i] =
            (struct contestant){.run = run_calls,
                                .job = &row->jobs[i],
                                .prepare = table->moves_calls_on ? move_calls_on : NULL,
                                .repeats = table->timed_turns ? 0 : repeats};
    }
    run_calls(&row->jobs[1], repeats); /* to warm the caches */
    return row;
}

struct row *table_add_repeated(struct table *table, char *label, struct buffers buffers,
                               struct call call)
{
    const struct workload workload = {.buffers = buffers,
                                      .calls = table->rows[table->row_count].repeated,
                                      .count = call.size < MIB ? REPEATED_CALLS : 1};
    for (size_t i = 0; i < workload.count; i++)
        workload.calls[i] = call;
    struct row *const row = table_add_calls(table, label, workload);
    row->has_offsets = true;
    row->src_offset = call.src;
    row->dst_offset = call.dst;
    return row;
}

void table_race(struct table *table)
{
    const size_t rows = table->row_count - table->raced_rows;
    for (size_t round = 0; round < table->rounds; round++) {
        progress_show(table->name, table->raced_rows * table->rounds + round * rows,
                      table->planned_rows * table->rounds);
        for (size_t row = table->raced_rows; row < table->row_count; row++)
            race(table->rows[row].contestants, table->columns.count, 1, table->turn_seconds);
    }
    table->raced_rows = table->row_count;
}

static struct spread scaled(struct spread spread, double factor)
{
    return (struct spread){spread.low * factor, spread.median * factor, spread.high * factor};
}

struct spread row_ns(const struct row *row, size_t column)
{
    return scaled(contestant_seconds(&row->contestants[column]), 1e9 / (double)row->calls);
}

struct spread row_speedup(const struct row *row, size_t column)
{
    return contestant_speedup(&row->contestants[0], &row->contestants[column]);
}

struct spread table_value(const struct table *table, size_t row, size_t column)
{
    const struct spread ns = row_ns(&table->rows[row], column);
    if (table->unit == UNIT_NANOSECONDS)
        return ns;
    return scaled((struct spread){1 / ns.high, 1 / ns.median, 1 / ns.low}, table->rows[row].bytes);
}

static double speedup_over_best_peer(const struct columns *columns, const struct row *row)
{
    double least = INFINITY;
    for (size_t column = 1; column < columns->count; column++)
        if (column != columns->reference)
            least = fmin(least, row_speedup(row, column).median);
    return least;
}

struct lead table_lead(const struct table *table, size_t column)
{
    struct lead lead = {.worst = INFINITY};
    double sum = 0;
    for (const struct row *row = table->rows; row < table->rows + table->row_count; row++) {
        const double speedup = column == BEST_PEER ? speedup_over_best_peer(&table->columns, row)
                                                   : row_speedup(row, column).median;
        sum += log(speedup);
        if (speedup < lead.worst)
            lead = (struct lead){.worst = speedup, .worst_row = row->label};
    }
    lead.geomean = exp(sum / (double)table->row_count);
    return lead;
}
