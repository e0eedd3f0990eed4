/* What the command line of `smartcopy bench` asks for, and the parts that carry it out. */
#ifndef CLI_BENCH_BENCH_H
#define CLI_BENCH_BENCH_H

#include "cli/bench/table.h"

#include <stdio.h>

enum { MAX_SIZES = 32, MAX_HISTOGRAMS = 32 };

/* The options, as bits, so that a suite can say which of them it heeds. */
enum bench_option {
    OPTION_SIZE = 1 << 0,
    OPTION_SRC_OFFSET = 1 << 1,
    OPTION_DST_OFFSET = 1 << 2,
    OPTION_HISTOGRAM = 1 << 3,
    OPTION_RING = 1 << 4,
    OPTION_PEER = 1 << 5,
    OPTION_QUICK = 1 << 6,
    OPTION_ROUNDS = 1 << 7,
    OPTION_SVG = 1 << 8,
    OPTION_JSON = 1 << 9,
    OPTION_ROUTINE = 1 << 10,
    OPTION_COUNT = 1 << 11,
    OPTION_FILE = 1 << 12,
    OPTION_WORKING_SET = 1 << 13,
    OPTION_CHAIN = 1 << 14,
    OPTION_FIRST = 1 << 15,
    OPTION_MEMSET = 1 << 16,
    OPTION_ROUTINES = OPTION_FIRST | OPTION_PEER,
    OPTION_MIXES = OPTION_HISTOGRAM | OPTION_CHAIN | OPTION_WORKING_SET,
    OPTION_OFFSETS = OPTION_SRC_OFFSET | OPTION_DST_OFFSET,
};

struct bench {
    unsigned given; /* of enum bench_option */
    enum operation operation;
    size_t sizes[MAX_SIZES], size_count;
    size_t src_offset, dst_offset; /* from a page boundary */
    const char *histograms[MAX_HISTOGRAMS];
    size_t histogram_count;
    size_t ring_size;
    size_t working_set;                   /* 0 unless given */
    const char *first, *peers[MAX_PEERS]; /* the names of routines */
    size_t peer_count;
    size_t rounds;
    const char *svg_path;
    const char *routine_name, *file; /* these and `count` are for --routine */
    size_t count;

    struct columns routines; /* of the suite that is running: smartcopy, libc and the rest */
    struct table *tables;    /* the results so far */
};

struct list {
    const size_t *values;
    size_t count;
};

#define LIST_OF(array) ((struct list){array, sizeof(array) / sizeof((array)[0])})

static inline struct list quick_or_full(const struct bench *bench, struct list quick,
                                        struct list full)
{
    return bench->given & OPTION_QUICK ? quick : full;
}

static inline struct list sizes_or(const struct bench *bench, struct list quick, struct list full)
{
    return bench->size_count ? (struct list){bench->sizes, bench->size_count}
                             : quick_or_full(bench, quick, full);
}

static inline size_t list_largest(struct list list)
{
    size_t largest = 0;
    for (size_t i = 0; i < list.count; i++)
        largest = larger(largest, list.values[i]);
    return largest;
}

/* Appends a table, of which `heading` gives the first members. */
struct table *bench_add_table(struct bench *bench, struct table heading);

/* Each suite measures, and appends its tables. */
void suite_mix(struct bench *bench);
void suite_sizes(struct bench *bench);
void suite_distances(struct bench *bench);
void suite_read(struct bench *bench);
void suite_ring(struct bench *bench);
void suite_grid(struct bench *bench);
void suite_cold(struct bench *bench);
void suite_move(struct bench *bench);
void suite_large(struct bench *bench);
void suite_edge(struct bench *bench);

/* --routine: one routine, run a fixed number of times with next to no other work. The first returns
 * the options that it heeds, and ends the command if one that it needs is missing. */
unsigned single_options(const struct bench *bench);
void single_run(const struct bench *bench);

/* The seconds that `count` payloads take to go into the ring. */
double ring_seconds(const struct bench *bench, struct routine routine, size_t count);

/* Text on stdout comes in pieces, so that each table appears once it is measured. */
void report_text_preamble(const struct bench *bench);
void report_text_table(const struct table *table);
void report_json(const struct bench *bench);
void report_svg(const struct bench *bench, FILE *out);

#endif
