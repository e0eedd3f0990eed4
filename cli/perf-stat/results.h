/* What `smartcopy perf-stat` finds, and its two reports. */
#ifndef CLI_PERF_STAT_RESULTS_H
#define CLI_PERF_STAT_RESULTS_H

#include "cli/perf-stat/counters.h"

#include <stddef.h>

enum side { SIDE_LIBC, SIDE_SMARTCOPY, SIDE_COUNT };

enum work { WORK_COPY, WORK_READ, WORK_WHOLE_FILE };

struct perf_case {
    const char *title;
    enum work work;
    size_t size, dst_offset;
};

/* One process that made `count` calls. */
struct run {
    size_t count;
    double ns; /* of one call, by its own clock */
    struct reading readings[COUNTER_COUNT];
};

struct result {
    const struct perf_case *of;
    struct run runs[SIDE_COUNT];
};

void results_print_text(const struct result *results, size_t count);
void results_print_json(const struct result *results, size_t count);

#endif
