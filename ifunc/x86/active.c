/* The plan of this process, made when the library is loaded. */
#include "base/near.h"
#include "cpudetect/early.h"
#include "ifunc/tunables.h"
#include "ifunc/x86/kernels.h"

#include <stdlib.h>

#define CHECK_OFFSET(type, member, offset) \
    _Static_assert(offsetof(struct type, member) == (offset), #offset " is out of date")
CHECK_OFFSET(plan, rep_movsb_min, PLAN_REP_MOVSB_MIN);
CHECK_OFFSET(plan, rep_movsb_max, PLAN_REP_MOVSB_MAX);
CHECK_OFFSET(plan, slow_min, PLAN_SLOW_MIN);
CHECK_OFFSET(plan, slow_max, PLAN_SLOW_MAX);
CHECK_OFFSET(plan, stream_min, PLAN_STREAM_MIN);
CHECK_OFFSET(plan, prefetch_min, PLAN_PREFETCH_MIN);
CHECK_OFFSET(plan, lanes_min, PLAN_LANES_MIN);
CHECK_OFFSET(plan, prefault_min, PLAN_PREFAULT_MIN);
CHECK_OFFSET(plan, rep_stosb_min, PLAN_REP_STOSB_MIN);
CHECK_OFFSET(plan, fill_stream_min, PLAN_FILL_STREAM_MIN);
CHECK_OFFSET(plan, loop_width, PLAN_LOOP_WIDTH);
CHECK_OFFSET(plan, stream_lanes, PLAN_STREAM_LANES);
CHECK_OFFSET(gate, copy_limit, GATE_COPY_LIMIT);
CHECK_OFFSET(gate, fill_limit, GATE_FILL_LIMIT);

/* Until the constructor has run, copies take SSE2's plain loop. That needs no relocation, which a
 * preload may be called without. While the constructor writes, any mix of the two plans is safe. */
NEAR_CODE struct plan smartcopy_active_plan = PLAIN_PLAN(KERNEL_SSE2, 16);

#define DEFINE_STATE(id, name, width, ...)         \
    NEAR_CODE struct gate smartcopy_##name##_gate; \
    NEAR_CODE struct plan smartcopy_##name##_plan = PLAIN_PLAN(KERNEL_##id, width);
EACH_KERNEL(DEFINE_STATE, )

NEAR_CODE static bool configured;

void smartcopy_gate_open(enum kernel kernel)
{
    volatile struct gate *const gate = KERNEL_PART(kernel, gate);
    gate->fill_limit = SHORT_MAX + 1;
    gate->copy_limit = COPY_LIMIT; /* last, since it sends calls here */
}

/* Ahead of the program's own constructors, when linked statically too. */
__attribute__((constructor(101))) static void configure(void)
{
    struct cpu cpu;
    smartcopy_cpu_detect(&cpu);
    struct tunables tunables =
        smartcopy_tunables_parse(secure_getenv(TUNABLES_VARIABLE), &cpu, NULL, NULL);
    smartcopy_active_plan = smartcopy_plan_make(&cpu, &tunables);
    smartcopy_gate_open(smartcopy_active_plan.kernel);

    tunables.given[TUNABLE_KERNEL] = true;
    for (enum kernel kernel = 0; kernel < KERNEL_LIBC; kernel++) {
        tunables.value[TUNABLE_KERNEL] = kernel;
        *KERNEL_PART(kernel, plan) = smartcopy_plan_make(&cpu, &tunables);
    }
    configured = true;
}

EARLY enum kernel smartcopy_kernel_to_bind(void)
{
    const char *reason;
    return configured ? smartcopy_active_plan.kernel
                      : smartcopy_kernel_select(smartcopy_cpu_identify(), &reason);
}
