#include "cli/bench/table.h"

#include "cli/util/memory.h"
#include "cli/util/terminal.h"

#include <assert.h>
#include <stdlib.h>

/* Of the calls in a row. */
enum { VERIFIED_CALLS = 256 };

struct table *table_start(struct bench *bench, struct table heading)
{
    struct table **end = &bench->tables;
    while (*end)
        end = &(*end)->next;
    heading.rows = xcalloc(heading.planned_rows, sizeof *heading.rows);
    heading.contestants = xcalloc(heading.planned_rows, MAX_COLUMNS * sizeof *heading.contestants);
    *end = xcalloc(1, sizeof **end);
    **end = heading;
    return *end;
}

void table_add_column(struct table *table, const char *name)
{
    assert(table->column_count < MAX_COLUMNS);
    table->columns[table->column_count++] = name;
}

void table_add_routines(struct table *table, const struct settings *settings)
{
    for (size_t i = 0; i < settings->routine_count; i++)
        table_add_column(table, settings->routines[i].name);
}

void tables_free(struct table *first)
{
    while (first) {
        struct table *next = first->next;
        for (size_t i = 0; i < first->row_count; i++)
            free(first->rows[i].label);
        free(first->rows);
        free(first->contestants);
        free(first->title);
        free(first);
        first = next;
    }
}

static struct spread scaled(struct spread spread, double factor)
{
    return (struct spread){spread.low * factor, spread.median * factor, spread.high * factor};
}

void table_add_row(struct table *table, struct row row, const struct contestant *contestants,
                   size_t calls)
{
    assert(table->row_count < table->planned_rows);
    for (size_t i = 0; i < table->column_count; i++)
        table->contestants[table->row_count * table->column_count + i] = contestants[i];
    row.calls = calls;
    table->rows[table->row_count++] = row;
}

void table_add_copies(struct table *table, const struct settings *settings, struct row row,
                      char *dst, char *src, const struct copy_call *calls, size_t count)
{
    struct contestant contestants[MAX_COLUMNS] = {0};
    for (size_t i = 0; i < settings->routine_count; i++) {
        const struct routine routine = settings->routines[i];
        for (size_t k = 0; k < count && k < VERIFIED_CALLS; k++)
            routine_verify(routine, dst + calls[k].dst, src + calls[k].src, calls[k].size);
        row.copy_jobs[i] = (struct copy_job){
            .copy = routine.copy, .dst = dst, .src = src, .calls = calls, .count = count};
        contestants[i].run = run_copies;
        contestants[i].job = &table->rows[table->row_count].copy_jobs[i];
    }
    table_add_row(table, row, contestants, count);
}

void table_race(struct table *table, const struct settings *settings)
{
    const size_t columns = table->column_count, rows = table->row_count - table->raced_rows;
    struct contestant *first = &table->contestants[table->raced_rows * columns];
    for (size_t round = 0; round < settings->rounds; round++) {
        progress_show(table->name, table->raced_rows * settings->rounds + round * rows,
                      table->planned_rows * settings->rounds);
        for (size_t row = 0; row < rows; row++)
            race(&first[row * columns], columns, 1, settings->turn_seconds);
    }
    for (; table->raced_rows < table->row_count; first += columns) {
        struct row *row = &table->rows[table->raced_rows++];
        for (size_t i = 0; i < columns; i++)
            row->cells[i] =
                (struct cell){scaled(contestant_seconds(&first[i]), 1 / (double)row->calls),
                              contestant_speedup(&first[0], &first[i])};
    }
}

struct spread table_value(const struct table *table, size_t row, size_t column)
{
    const struct spread ns = scaled(table->rows[row].cells[column].seconds, 1e9);
    if (table->unit == UNIT_NANOSECONDS)
        return ns;
    return scaled((struct spread){1 / ns.high, 1 / ns.median, 1 / ns.low}, table->rows[row].bytes);
}

const char *table_unit_name(const struct table *table)
{
    return table->unit == UNIT_NANOSECONDS ? "ns" : "GB/s";
}
