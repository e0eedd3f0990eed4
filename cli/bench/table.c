#include "cli/bench/bench.h"
#include "cli/util/memory.h"
#include "cli/util/terminal.h"

#include <assert.h>
#include <stdlib.h>

/* Of the calls in a row. */
enum { VERIFIED_CALLS = 256 };

static const double TURN_SECONDS = 2e-3; /* less than the scheduler's time slice */

struct table *bench_add_table(struct bench *bench, struct table heading)
{
    struct table **end = &bench->tables;
    while (*end)
        end = &(*end)->next;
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

struct row *table_add_calls(struct table *table, char *label, struct workload workload)
{
    const struct call *const calls = workload.calls;
    double bytes = 0;
    for (size_t k = 0; k < workload.count; k++)
        bytes += (double)calls[k].size;
    struct row *const row = table_add_row(table, label, bytes / (double)workload.count);
    row->calls = workload.count;
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct routine routine = table->columns.routines[i];
        for (size_t k = 0; k < workload.count && k < VERIFIED_CALLS; k++)
            routine_verify(routine, workload.buffers.dst + calls[k].dst,
                           workload.buffers.src + calls[k].src, calls[k].size);
        row->jobs[i] = (struct calls_job){workload, routine, NULL};
        row->contestants[i] = (struct contestant){.run = run_calls, .job = &row->jobs[i]};
    }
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
