/* What `smartcopy perf-stat` finds, and its report. */
#ifndef CLI_PERF_STAT_RESULTS_H
#define CLI_PERF_STAT_RESULTS_H

#include "cli/perf-stat/counters.h"
#include "cli/report/report.h"

#include <stddef.h>

enum side { SIDE_LIBC, SIDE_SMARTCOPY, SIDE_COUNT };

enum perf_work { WORK_COPY, WORK_READ, WORK_WHOLE_FILE };

struct perf_case {
    const char *title;
    enum perf_work work;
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

struct report *results_report(const struct result *results, size_t count);

#endif
