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

/* Aligned, so that an edit elsewhere does not move the loops and with them the figures. */
__attribute__((aligned(64))) void run_calls(void *calls_job, size_t repeats)
{
    const struct calls_job job = *(const struct calls_job *)calls_job;
    const struct call *const first = job.workload.calls, *const end = first + job.workload.count;
    char *const src = job.workload.buffers.src, *const dst = job.workload.buffers.dst;
    if (job.plan) {
        planned_copy_fn *const copy = smartcopy_plan_copier(job.plan->kernel);
        while (repeats--)
            for (const struct call *call = first; call < end; call++)
                copy(dst + call->dst, src + call->src, call->size, job.plan);
    } else {
        while (repeats--)
            for (const struct call *call = first; call < end; call++)
                job.routine.copy(dst + call->dst, src + call->src, call->size);
    }
}
