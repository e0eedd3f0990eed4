#include "base/poison.h"
#include "ifunc/arch.h"
#include "parallel/team.h"

#include <errno.h>

struct parallel_copy {
    char *dst;
    const char *src;
    bool streams; /* as the whole would: it is the whole that must fit in the cache */
};

static bool copy_part(void *context, struct part part)
{
    const struct parallel_copy *const copy = context;
    char *const dst = copy->dst + part.from;
    const char *const src = copy->src + part.from;
    struct plan plan = *smartcopy_plan_active();
    plan.prefault_min = PLAN_NEVER;
    if (copy->streams && !part.fresh) {
        plan.stream_min = PLAN_MIN_THRESHOLD;
        plan.rep_movsb_min = PLAN_NEVER;
        plan.rep_movsb_max = 0;
    }
    if (smartcopy_heap_checked())
        smartcopy_checked_copy(dst, src, part.to - part.from);
    else
        smartcopy_plan_copier(plan.kernel)(dst, src, part.to - part.from, &plan);
    return true;
}

/* Apart, so that a short copy sets up no frame. */
__attribute__((noinline)) static void *copy_in_parts(void *dst, const void *src, size_t n,
                                                     unsigned threads)
{
    const int error = errno;
    const struct plan *const plan = smartcopy_plan_active();
    struct parallel_copy copy = {dst, src, n >= plan->stream_min && n > plan->rep_movsb_max};
    smartcopy_team_run(&(struct task){copy_part, &copy, dst, n, false}, threads);
    errno = error;
    return dst;
}

void *smartcopy_parallel_copy(void *dst, const void *src, size_t n, unsigned threads)
{
    const uintptr_t distance = (uintptr_t)dst - (uintptr_t)src;
    if (n < TEAM_MIN_BYTES || distance < n || -distance < n)
        return smartcopy_checked_copy(dst, src, n);
    return copy_in_parts(dst, src, n, threads);
}
