/* What holds of a plan, whatever CPU and tunables it was made from. */
#ifndef TESTS_FUZZ_PLAN_H
#define TESTS_FUZZ_PLAN_H

#include "ifunc/tunables.h"

#include <assert.h>

static inline void check_plan(const struct cpu *cpu, const struct tunables *tunables)
{
    const struct plan plan = smartcopy_plan_make(cpu, tunables);
    assert(smartcopy_kernel_runs_on(plan.kernel, cpu));
    assert(plan.loop_width <= smartcopy_kernel_width(plan.kernel));
    assert(plan.rep_movsb_min >= PLAN_MIN_THRESHOLD);
    assert(plan.stream_min >= PLAN_MIN_THRESHOLD && plan.prefetch_min >= PLAN_MIN_THRESHOLD);
    assert(plan.fill_stream_min >= PLAN_MIN_THRESHOLD && plan.prefault_min >= PLAN_MIN_THRESHOLD);
    assert(plan.lanes_min >= PLAN_MIN_THRESHOLD);
    assert(CPU_HAS(cpu, CPU_ERMS) || plan.rep_stosb_min == PLAN_NEVER);
    assert(plan.slow_min < PAGE_BYTES && plan.slow_max < PAGE_BYTES);
    if (cpu->vendor == VENDOR_AMD && cpu->uarch != UARCH_ZEN5)
        assert(plan.slow_min <= 1 && plan.slow_max >= 127);

    const bool asked = tunables->given[TUNABLE_REP_MOVSB_MIN] || plan.kernel == KERNEL_ERMS;
    if (!CPU_HAS(cpu, CPU_ERMS) || (cpu_has_cliff(cpu) && !asked))
        assert(plan.rep_movsb_min > plan.rep_movsb_max);
}

#endif
