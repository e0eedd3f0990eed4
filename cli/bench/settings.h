/* What the command line of `smartcopy bench` asks for. */
#ifndef CLI_BENCH_SETTINGS_H
#define CLI_BENCH_SETTINGS_H

#include "cli/measure/routine.h"

#include <stdbool.h>

enum { MAX_PEERS = 8, MAX_ROUTINES = MAX_PEERS + 3, MAX_SIZES = 32, MAX_HISTOGRAMS = 32 };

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
    OPTION_OFFSETS = OPTION_SRC_OFFSET | OPTION_DST_OFFSET,
};

struct settings {
    unsigned given; /* of enum bench_option */
    size_t sizes[MAX_SIZES], size_count;
    size_t src_offset, dst_offset; /* from a page boundary */
    const char *histograms[MAX_HISTOGRAMS];
    size_t histogram_count;
    size_t ring_size;
    struct routine routines[MAX_ROUTINES]; /* smartcopy first */
    size_t routine_count;
    size_t rounds;
    double turn_seconds;
    const char *svg_path;
    const char *routine_name, *file; /* these and `count` are for --routine */
    size_t count;
};

struct list {
    const size_t *values;
    size_t count;
};

#define LIST_OF(array) ((struct list){array, sizeof(array) / sizeof((array)[0])})

static inline struct list quick_or_full(const struct settings *settings, struct list quick,
                                        struct list full)
{
    return settings->given & OPTION_QUICK ? quick : full;
}

static inline struct list sizes_or(const struct settings *settings, struct list otherwise)
{
    return settings->size_count ? (struct list){settings->sizes, settings->size_count} : otherwise;
}

#endif
