/* The results of a bench: tables with a race in each row and a contestant in each column. */
#ifndef CLI_BENCH_TABLE_H
#define CLI_BENCH_TABLE_H

#include "cli/bench/settings.h"
#include "cli/measure/copies.h"
#include "cli/measure/timing.h"

enum { MAX_COLUMNS = MAX_ROUTINES + 3 };

struct cell {
    struct spread seconds; /* of one call */
    struct spread speedup; /* of the first column over this one */
};

struct row {
    char *label;  /* outside text; the table frees it */
    double bytes; /* in one call, on average */
    bool has_offsets;
    size_t src_offset, dst_offset;
    size_t calls;
    struct copy_job copy_jobs[MAX_ROUTINES];
    struct cell cells[MAX_COLUMNS];
};

enum unit { UNIT_GB_PER_SECOND, UNIT_NANOSECONDS };

struct table {
    const char *name; /* in JSON */
    char *title;      /* the table frees it */
    const char *axis; /* what the labels are */
    enum unit unit;
    size_t planned_rows;

    const char *columns[MAX_COLUMNS];
    size_t column_count;
    struct row *rows;
    size_t row_count, raced_rows;
    struct contestant *contestants; /* row by row */
    struct table *next;
};

struct bench {
    const struct settings *settings;
    struct table *tables;
};

/* Appends a table, of which `heading` gives the members down to planned_rows. */
struct table *table_start(struct bench *bench, struct table heading);
void table_add_column(struct table *table, const char *name);
void table_add_routines(struct table *table, const struct settings *settings);
void tables_free(struct table *first);

/* Adds a row, to be raced with a contestant for each column. One repeat makes `calls` calls. */
void table_add_row(struct table *table, struct row row, const struct contestant *contestants,
                   size_t calls);

/* The same for the routines, on these calls and buffers. It verifies their bytes. */
void table_add_copies(struct table *table, const struct settings *settings, struct row row,
                      char *dst, char *src, const struct copy_call *calls, size_t count);

/* Fills the cells of the rows added since it last ran, whose jobs must still be valid. Rows that
 * share their buffers should race together: a slow spell of the machine then marks none of them. */
void table_race(struct table *table, const struct settings *settings);

/* A cell in the table's unit. */
struct spread table_value(const struct table *table, size_t row, size_t column);
const char *table_unit_name(const struct table *table);

#endif
