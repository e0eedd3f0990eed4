/* The counters that we ask perf for, and what its answer says of them. */
#ifndef CLI_PERF_STAT_COUNTERS_H
#define CLI_PERF_STAT_COUNTERS_H

#include <stdbool.h>

/* For `perf stat -x`. The name of an event may hold a comma. */
#define PERF_SEPARATOR ";"

enum counter {
    COUNTER_TASK_CLOCK, /* in nanoseconds */
    COUNTER_CYCLES,
    COUNTER_INSTRUCTIONS,
    COUNTER_L1_LOADS,
    COUNTER_L1_PREFETCHES,
    COUNTER_COUNT
};

extern const char *const counter_events[COUNTER_COUNT];

enum reading_state {
    READING_NOT_COUNTED, /* or counted as 0, as a counter that a hypervisor only feigns is */
    READING_NOT_SUPPORTED,
    READING_NOT_PERMITTED,
    READING_COUNTED,
};

struct reading {
    enum reading_state state;
    double total;           /* above 0 when counted, and else 0 */
    double running_percent; /* below 100 when perf shared the counter and scaled the total up */
    bool user_only;         /* perf was not allowed to count inside Linux */
};

/* Finds a counter in the CSV form that perf-stat(1) describes, among any other lines. */
struct reading reading_parse(const char *output, enum counter counter);

/* What the complaint of a perf that failed says of its counters: READING_NOT_COUNTED if nothing. */
enum reading_state perf_failure(const char *output);

#endif
