/* A kernel under test with a plan of the test's choosing. */
#ifndef TESTS_COPY_PLANS_H
#define TESTS_COPY_PLANS_H

#include "ifunc/arch.h"
#include "tests/copy/trace.h"
#include "tests/unit.h"

#include <string.h>

#define ADD_FOR_KERNEL(id, name, width, needs, turn, test) \
    add_case((struct CMUnitTest){#test " (" #name ")", test, NULL, NULL, (void *)#name});

/* As TEST, but run once for each kernel. It begins with the suite's use_kernel(state). */
#define TEST_FOR_EACH_KERNEL(test) \
    TEST_ADDED_BY(EACH_KERNEL(ADD_FOR_KERNEL, test), use_kernel(state), test)
#define TEST_FOR_KERNEL(name, test) \
    TEST_ADDED_BY(ADD_FOR_KERNEL(, name, , , , test), use_kernel(state), test)

/* The kernel's default plan on this CPU, with loops of its full width. */
static inline struct plan kernel_under_test(void *const *state)
{
    struct cpu cpu;
    smartcopy_cpu_detect(&cpu);
    cpu.features |= CPU_RTM;
    enum kernel kernel = 0;
    while (strcmp(smartcopy_kernel_label(kernel), *state) != 0)
        kernel++;
    if (!smartcopy_kernel_runs_on(kernel, &cpu))
        SKIP("this CPU cannot run the %s kernel", (const char *)*state);
    emulate_xtest();
    const struct tunables tunables = {.given[TUNABLE_KERNEL] = true,
                                      .value[TUNABLE_KERNEL] = kernel};
    struct plan plan = smartcopy_plan_make(&cpu, &tunables);
    plan.loop_width = smartcopy_kernel_width(kernel);
    return plan;
}

static inline size_t random_threshold(uint64_t *seed)
{
    return random_below(seed, 2) ? PLAN_NEVER : PLAN_MIN_THRESHOLD + random_below(seed, 2000);
}

/* Thresholds low enough that copies of a few KiB take every path. */
static inline void randomise_plan(struct plan *plan, uint64_t *seed)
{
    plan->rep_movsb_min = random_threshold(seed);
    plan->rep_movsb_max = random_threshold(seed);
    plan->slow_min = random_below(seed, 200);
    plan->slow_max = random_below(seed, 400);
    plan->stream_min = random_threshold(seed);
    plan->prefetch_min = random_threshold(seed);
    plan->lanes_min = random_threshold(seed);
    plan->rep_stosb_min = random_threshold(seed);
    plan->fill_stream_min = random_threshold(seed);
    plan->loop_width = smartcopy_kernel_width(plan->kernel) >> random_below(seed, 2);
    plan->stream_lanes = random_below(seed, 2) ? 2 : 4;
}

/* Any size to 5000, or one within a byte of a threshold. */
static inline size_t random_size(const struct plan *plan, uint64_t *seed)
{
    const size_t thresholds[] = {SHORT_MAX_SSE2,      SHORT_MAX,           PLAN_MIN_THRESHOLD,
                                 plan->rep_movsb_min, plan->rep_movsb_max, plan->stream_min,
                                 plan->prefetch_min,  plan->rep_stosb_min, plan->fill_stream_min,
                                 plan->lanes_min};
    const size_t threshold = thresholds[random_below(seed, COUNT_OF(thresholds))];
    return threshold == PLAN_NEVER || random_below(seed, 2) ? random_below(seed, 5000)
                                                            : threshold - 1 + random_below(seed, 3);
}

#endif
