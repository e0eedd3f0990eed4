/* The results of a bench: tables with a race in each row and a contestant in each column. */
#ifndef CLI_BENCH_TABLE_H
#define CLI_BENCH_TABLE_H

#include "cli/measure/calls.h"
#include "cli/measure/timing.h"

/* Besides the peers there are smartcopy, libc and a bare instruction; in the ring, two streams. */
enum { MAX_PEERS = 8, MAX_COLUMNS = MAX_PEERS + 5 };

/* One call, repeated, is listed this often, so that the loop around it weighs less. */
enum { REPEATED_CALLS = 8 };

/* Where a table races something other than routines, only their names are set. */
struct columns {
    size_t count;
    size_t reference; /* the column of a bare instruction, which is no peer; 0 if there is none */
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
    struct call repeated[REPEATED_CALLS];
};

enum unit { UNIT_GB_PER_SECOND, UNIT_NANOSECONDS };

struct table {
    const char *name; /* in JSON */
    char *title;      /* the table frees it */
    const char *axis; /* what the labels are */
    enum unit unit;
    struct columns columns; /* if left empty, the bench's routines */
    size_t planned_rows;
    /* Whether a turn of calls lasts turn_seconds, in place of moving so many bytes. Beside a slow
     * `rep movsb` a turn must be that long, since idle vector units take some 20 us to wake. */
    bool timed_turns;

    bool has_peers;      /* whether the columns are those routines */
    bool moves_calls_on; /* before each turn, so that they cover a working set */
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
struct row *table_add_repeated(struct table *table, char *label, struct buffers buffers,
                               struct call call);

/* Races the rows added since it last ran, whose jobs must still be valid. Rows that share their
 * buffers should race together: a slow spell of the machine then marks none of them. */
void table_race(struct table *table);

void tables_free(struct table *first);

struct spread row_ns(const struct row *row, size_t column);      /* of one call */
struct spread row_speedup(const struct row *row, size_t column); /* of the first column over it */

/* A cell in the table's unit. */
struct spread table_value(const struct table *table, size_t row, size_t column);

/* The first column's speed-up, over all rows. */
struct lead {
    double geomean, worst;
    const char *worst_row; /* its label */
};

/* `column` may be BEST_PEER: in each row, the peer against which the first column does worst. */
enum { BEST_PEER = MAX_COLUMNS };
struct lead table_lead(const struct table *table, size_t column);

#endif
