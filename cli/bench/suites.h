/* The suites of `smartcopy bench`. Each is a line or two of one table. */
#ifndef CLI_BENCH_SUITES_H
#define CLI_BENCH_SUITES_H

#include "cli/bench/request.h"

enum trait {
    USUAL = 1 << 0,          /* runs when none is called for */
    COPIES_ONLY = 1 << 1,    /* makes no sense for fills */
    SHOWS_REP = 1 << 2,      /* a bare `rep movsb` or `rep stosb` has a column, but is no peer */
    LONG_TURNS = 1 << 3,     /* so that fewer rounds will do */
    IN_NANOSECONDS = 1 << 4, /* and not in GB/s */
    AT_OFFSETS = 1 << 5,     /* that stay the same throughout a row */
    TABLE_PER_SIZE = 1 << 6, /* whose rows take turns too */
    NOT_QUICK = 1 << 7,      /* left out by --quick */
    OVERLAPS = 1 << 8,       /* so libc's routine is memmove */
    ALL_CORES = 1 << 9,      /* its routines start threads */
};

/* One table of results. */
struct table {
    const struct suite *suite;
    char title[120];
    struct race race;
    size_t rep_column; /* 0 if there is none */
};

PRINTF_LIKE(3, 4)
void table_set_title(struct table *table, const struct request *request, const char *format, ...);

struct suite {
    const char *name;
    const char *summary;      /* for --help; NULL if the line adds a table to the suite above it */
    const char *title, *axis; /* of its table, and of the rows' labels */

    /* Called with each size, or once with 0 where there are none. It may set the title. */
    void (*add_rows)(struct table *table, const struct request *request, size_t size);
    const size_t *sizes, *quick_sizes; /* a 0 ends them; --size replaces both */

    /* Ended by one without a name. If it heeds --peer, then smartcopy, libc and peers follow. */
    const struct routine *routines;
    struct turn turn;
    unsigned traits;
    unsigned options; /* that it heeds, besides those that all do */
};

/* Ended by one without a name. */
extern const struct suite suites[];

#endif
