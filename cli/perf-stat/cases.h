/* The published cases, raced under perf. A turn is a process: `smartcopy bench --routine`. */
#ifndef CLI_PERF_STAT_CASES_H
#define CLI_PERF_STAT_CASES_H

#include "cli/perf-stat/counters.h"

#include <stddef.h>

enum { CASE_COUNT = 9 };
enum side { SIDE_LIBC, SIDE_SMARTCOPY, SIDE_COUNT };

/* One process that made `count` calls. */
struct run {
    size_t count;
    double ns; /* of one call, by its own clock */
    struct reading readings[COUNTER_COUNT];
};

struct result {
    const char *title;
    size_t size;
    struct run runs[SIDE_COUNT]; /* the median of each by time */
};

/* Each run lasts about `seconds`. Any failure ends the command. */
void cases_race(struct result results[CASE_COUNT], size_t rounds, double seconds);

#endif
