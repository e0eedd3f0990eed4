/* Lists of calls to a copy routine, as jobs for the timing core. */
#ifndef CLI_MEASURE_CALLS_H
#define CLI_MEASURE_CALLS_H

#include "cli/measure/routine.h"
#include "ifunc/plan.h"

struct call {
    size_t size, src, dst; /* the last two count from the start of the buffers */
};

struct buffers {
    char *src, *dst;
    size_t size; /* of each */
};

/* Page-aligned and already touched: two buffers, or one that is both source and destination. */
struct buffers buffers_make(size_t size);
struct buffers buffers_shared(size_t size);
void buffers_free(struct buffers buffers);

struct workload {
    struct buffers buffers;
    const struct call *calls;
    size_t count;
};

/* One repeat makes each of the calls: by `plan` or, when that is NULL, through `routine`. */
struct calls_job {
    struct workload workload;
    struct routine routine;
    const struct plan *plan;
};

void run_calls(void *calls_job, size_t repeats);

#endif
