/* What the files of `smartcopy bench` share. */
#ifndef CLI_BENCH_BENCH_H
#define CLI_BENCH_BENCH_H

#include "cli/race/calls.h"
#include "cli/report/plot.h"
#include "cli/report/report.h"
#include "cli/util/units.h"

enum { MAX_SIZES = 32, MAX_MIXES = 32, MAX_PEERS = 8 };

/* The options, as bits, so that a suite can say which of them it heeds. */
enum bench_option {
    OPTION_SIZE = 1 << 0,
    OPTION_SRC_OFFSET = 1 << 1,
    OPTION_DST_OFFSET = 1 << 2,
    OPTION_MIXES = 1 << 3,
    OPTION_CHAIN = 1 << 4,
    OPTION_WORKING_SET = 1 << 5,
    OPTION_RING = 1 << 6,
    OPTION_PEER = 1 << 7,
    OPTION_MEMSET = 1 << 8,
    OPTION_FILE = 1 << 9,
    OPTION_FIRST = 1 << 10,
    OPTION_QUICK = 1 << 11,
    OPTION_ROUNDS = 1 << 12,
    OPTION_SVG = 1 << 13,
    OPTION_COUNT = 1 << 14,
    OPTION_PEERS = OPTION_FIRST | OPTION_PEER,
    OPTION_OFFSETS = OPTION_SRC_OFFSET | OPTION_DST_OFFSET,
    OPTION_OF_MIX = OPTION_MIXES | OPTION_CHAIN | OPTION_WORKING_SET,
};

struct mix {
    const char *name;
    struct histogram histogram;
};

/* The command line. Only bench.c writes it. */
extern struct request {
    unsigned given; /* of enum bench_option */
    bool quick, as_json;
    enum operation operation;
    size_t sizes[MAX_SIZES + 1], size_count; /* a 0 ends them */
    size_t src_offset, dst_offset;           /* from a page boundary */
    struct mix mixes[MAX_MIXES];
    size_t mix_count;
    size_t ring_size, working_set, rounds;
    const char *first, *peers[MAX_PEERS]; /* the names of routines */
    size_t peer_count;
    const char *svg_path;
    const char *routine_name, *file; /* these and `count` are for --routine */
    size_t count;
} request;

enum trait {
    USUAL = 1 << 0,          /* runs when none is called for */
    SHOWS_REP = 1 << 1,      /* a bare `rep movsb` or `rep stosb` has a column, but is no peer */
    LONG_TURNS = 1 << 2,     /* so that fewer rounds will do */
    IN_NANOSECONDS = 1 << 3, /* and not in GB/s */
    AT_OFFSETS = 1 << 4,     /* that stay the same throughout a row */
    TABLE_PER_SIZE = 1 << 5, /* whose rows take turns too */
    NOT_QUICK = 1 << 6,      /* left out by --quick */
    OVERLAPS = 1 << 7,       /* so libc's routine is memmove */
    ALL_CORES = 1 << 8,      /* its routines start threads */
};

#define SIZES(...) ((const size_t[]){__VA_ARGS__, 0})
#define ROUTINES(...) ((const struct routine[]){__VA_ARGS__, {0}})

/* Less than the scheduler's time slice. A turn beside a slow `rep movsb` must last this long, since
 * idle vector units take some 20 us to wake. */
#define TURN_SECONDS 2e-3

struct suite {
    const char *name, *summary;
    const char *axis; /* what the rows' labels are */

    /* Called with each size, or once with 0 where there are none. Returns the table's title. */
    const char *(*add_rows)(struct race *race, size_t size);
    const size_t *sizes, *quick_sizes; /* --size replaces both */

    const struct routine *routines; /* with OPTION_PEERS, smartcopy, libc and the peers follow */
    struct turn turn;
    unsigned traits;
    unsigned options;         /* that it heeds */
    const struct suite *then; /* a second table */
};

extern const struct suite *const suites[]; /* in their order, ended by NULL */
extern const struct suite edge_suite, gather_suite, ring_suite, threads_suite;

/* Payloads of that size, into the ring of the request. */
struct task ring_task(size_t size);

/* A suite's race, once it is run. */
struct table {
    const struct suite *suite;
    const char *title;
    struct race race;
    unsigned peers; /* a bit for each column that counts as one */
};

void table_report(struct report *list, const struct table *table);
void table_plot(const struct table *table);

/* For --routine. The first returns the options that it heeds, or ends the command for lack of one.
 */
unsigned single_options(void);
void single_run(void);

#endif
