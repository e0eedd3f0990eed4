#include "cli/measure/calls.h"

#include "cli/util/memory.h"

struct buffers buffers_make(size_t size)
{
    return (struct buffers){touched_alloc(size, 1), touched_alloc(size, 2), size};
}

struct buffers buffers_shared(size_t size)
{
    char *const both = touched_alloc(size, 1);
    return (struct buffers){both, both, size};
}

void buffers_free(struct buffers buffers)
{
    touched_free(buffers.src, buffers.size);
    if (buffers.dst != buffers.src)
        touched_free(buffers.dst, buffers.size);
}

/* In integers, since an empty copy may be from or to NULL. */
static void *at(const char *buffer, size_t offset)
{
    return (void *)((uintptr_t)buffer + offset);
}

#define MAKE_CALLS(expression)                                    \
    while (repeats--)                                             \
        for (const struct call *call = first; call < end; call++) \
    expression

/* Aligned, so that an edit elsewhere does not move the loops and with them the figures. */
__attribute__((aligned(64))) void run_calls(void *calls_job, size_t repeats)
{
    const struct calls_job job = *(const struct calls_job *)calls_job;
    const struct call *const first = job.workload.calls, *const end = first + job.workload.count;
    const char *const src = job.workload.buffers.src, *const dst = job.workload.buffers.dst;
    const struct plan *const plan = job.routine.plan;
    if (job.routine.operation == OPERATION_COPY && !plan) {
        MAKE_CALLS(job.routine.copy(at(dst, call->dst), at(src, call->src), call->size));
    } else if (job.routine.operation == OPERATION_COPY) {
        planned_copy_fn *const copy = smartcopy_plan_copier(plan->kernel);
        MAKE_CALLS(copy(at(dst, call->dst), at(src, call->src), call->size, plan));
    } else if (!plan) {
        MAKE_CALLS(job.routine.fill(at(dst, call->dst), 0, call->size));
    } else {
        planned_fill_fn *const fill = smartcopy_plan_filler(plan->kernel);
        MAKE_CALLS(fill(at(dst, call->dst), 0, call->size, plan));
    }
}

/* Steps of the golden ratio stay clear of the latest places for longest. */
static size_t moved_on(size_t offset, size_t span)
{
    const size_t pages = span / PAGE_BYTES;
    if (pages < 2)
        return offset;
    offset += (size_t)((double)pages * 0.6180339887) * PAGE_BYTES;
    return offset < span ? offset : offset - pages * PAGE_BYTES;
}

void move_calls_on(void *calls_job)
{
    const struct workload workload = ((const struct calls_job *)calls_job)->workload;
    for (struct call *call = workload.calls; call < workload.calls + workload.count; call++) {
        call->src = moved_on(call->src, workload.src_span);
        call->dst = moved_on(call->dst, workload.dst_span);
    }
}
