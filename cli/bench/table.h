/* The results of a bench: tables with a race in each row and a contestant in each column. */
#ifndef CLI_BENCH_TABLE_H
#define CLI_BENCH_TABLE_H

#include "cli/measure/calls.h"
#include "cli/measure/timing.h"

enum { MAX_PEERS = 8, MAX_COLUMNS = MAX_PEERS + 5 };

/* Where a table races something other than routines, only their names are set. */
struct columns {
    size_t count;
    struct routine routines[MAX_COLUMNS];
};

struct row {
    char *label;  /* outside text; the table frees it */
    double bytes; /* in one call, on average */
    size_t calls; /* in one repeat */
    bool has_offsets;
    size_t src_offset, dst_offset;
    struct contestant contestants[MAX_COLUMNS];
    struct calls_job jobs[MAX_COLUMNS];
};

enum unit { UNIT_GB_PER_SECOND, UNIT_NANOSECONDS };

struct table {
    const char *name; /* in JSON */
    char *title;      /* the table frees it */
    const char *axis; /* what the labels are */
    enum unit unit;
    struct columns columns;
    size_t planned_rows;

    size_t rounds;
    double turn_seconds;
    struct row *rows;
    size_t row_count, raced_rows;
    struct table *next;
};

/* Adds a row of one call a repeat. The caller gives it a contestant for each column. */
struct row *table_add_row(struct table *table, char *label, double bytes);

/* Adds a row in which the columns' routines race on a workload. It verifies their bytes. */
struct row *table_add_calls(struct table *table, char *label, struct workload workload);

/* Races the rows added since it last ran, whose jobs must still be valid. Rows that share their
 * buffers should race together: a slow spell of the machine then marks none of them. */
void table_race(struct table *table);

void tables_free(struct table *first);

struct spread row_ns(const struct row *row, size_t column);      /* of one call */
struct spread row_speedup(const struct row *row, size_t column); /* of the first column over it */

/* A cell in the table's unit. */
struct spread table_value(const struct table *table, size_t row, size_t column);

#endif
