/* What the command line of `smartcopy bench` asks for. */
#ifndef CLI_BENCH_REQUEST_H
#define CLI_BENCH_REQUEST_H

#include "cli/race/histogram.h"
#include "cli/race/race.h"

enum { MAX_SIZES = 32, MAX_MIXES = 32, MAX_PEERS = 8 };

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

struct mix {
    const char *name;
    struct histogram histogram;
};

struct request {
    unsigned given;  /* of enum bench_option */
    unsigned suites; /* that were named, as bench.c numbers them */
    enum operation operation;
    size_t sizes[MAX_SIZES + 1], size_count; /* a 0 ends them */
    size_t src_offset, dst_offset;           /* from a page boundary */
    struct mix mixes[MAX_MIXES];
    size_t mix_count;
    size_t ring_size, working_set;
    const char *first, *peers[MAX_PEERS]; /* the names of routines */
    size_t peer_count;
    size_t rounds;
    const char *svg_path;
    const char *routine_name, *file; /* these and `count` are for --routine */
    size_t count;
};

#endif
