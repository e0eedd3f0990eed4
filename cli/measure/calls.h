/* Lists of calls to a routine, as jobs for the timing core. */
#ifndef CLI_MEASURE_CALLS_H
#define CLI_MEASURE_CALLS_H

#include "cli/measure/routine.h"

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
    struct call *calls;
    size_t count;
    size_t src_span, dst_span; /* where that end of a call was drawn from; 0 if it is fixed */
};

/* One repeat makes each of the calls. A fill writes zeros, and has no source. */
struct calls_job {
    struct workload workload;
    struct routine routine;
};

void run_calls(void *calls_job, size_t repeats);

/* To prepare a turn: moves the calls on by whole pages, so that in time they cover their spans. */
void move_calls_on(void *calls_job);

static inline struct workload one_call(struct buffers buffers, struct call *call)
{
    return (struct workload){.buffers = buffers, .calls = call, .count = 1};
}

#endif
