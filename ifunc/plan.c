#include "ifunc/plan.h"

#include "ifunc/tunables.h"

/* A size in the table may be one of these, which depend on the CPU's caches. */
enum { ALL_OF_L2 = 1, PAST_THE_CACHE };

/* What suits one kind of CPU. A rep_movsb_max of PAST_THE_CACHE ends where streaming starts. */
struct defaults {
    size_t rep_movsb_min, rep_movsb_max, prefetch_min, stream_min;
    uint32_t widest_loop;
};

enum { ZEN3, ZEN4, SKYLAKE_SP, INTEL_FSRM, INTEL, OTHER };

/* clang-format off */
static const struct defaults table[] = {
    /* Measured. `rep movsb` at best ties with the loop. Prefetching gains 6% within L3. */
    [ZEN3]       = {PLAN_NEVER, PAST_THE_CACHE, 1 * MIB,    PAST_THE_CACHE, 32},
    /* Measured. Zen 4 splits a 64-byte move in two, and a loop of 32-byte ones is 6% faster.
     * Prefetching gains 2% at most, and loses 30% where the buffers alias. */
    [ZEN4]       = {PLAN_NEVER, PAST_THE_CACHE, PLAN_NEVER, PAST_THE_CACHE, 32},
    /* From probes on that CPU, in which non-temporal stores lose to prefetching at every size. */
    [SKYLAKE_SP] = {8 * KIB,    ALL_OF_L2,      ALL_OF_L2,  PLAN_NEVER,     64},
    /* Not measured: Skylake-SP's, but `rep movsb` and non-temporal stores go on as in glibc. */
    [INTEL_FSRM] = {4 * KIB,    PAST_THE_CACHE, ALL_OF_L2,  PAST_THE_CACHE, 64},
    [INTEL]      = {8 * KIB,    PAST_THE_CACHE, ALL_OF_L2,  PAST_THE_CACHE, 64},
    /* Zen 4's, with whole vectors. Measured on Zen 2 alone, where no other method gains. */
    [OTHER]      = {PLAN_NEVER, PAST_THE_CACHE, PLAN_NEVER, PAST_THE_CACHE, 64},
};
/* clang-format on */

static const struct defaults *defaults_of(const struct cpu *cpu)
{
    if (cpu->uarch == UARCH_ZEN3)
        return &table[ZEN3];
    if (cpu->uarch == UARCH_ZEN4)
        return &table[ZEN4];
    if (cpu->uarch == UARCH_SKYLAKE_SP)
        return &table[SKYLAKE_SP];
    if (cpu->vendor == VENDOR_INTEL)
        return &table[CPU_HAS(cpu, CPU_FSRM) ? INTEL_FSRM : INTEL];
    return &table[OTHER];
}

static size_t clamp(uint64_t value, size_t low, size_t high)
{
    return value > high ? high : larger((size_t)value, low);
}

/* The bounds are for hypervisors, which report caches of no bytes, or the whole host's. */
static size_t in_bytes(size_t size, const struct cpu *cpu)
{
    switch (size) {
    case ALL_OF_L2:
        return clamp(cpu->l2, 256 * KIB, 4 * MIB);
    case PAST_THE_CACHE: /* where source and destination together no longer fit */
        return clamp(cpu->l3 / 2, 4 * MIB, 48 * MIB);
    default:
        return size;
    }
}

static size_t tuned(const struct tunables *tunables, enum tunable tunable, size_t otherwise)
{
    return tunables->given[tunable] ? tunables->value[tunable] : otherwise;
}

static size_t threshold(const struct tunables *tunables, enum tunable tunable, size_t otherwise)
{
    return larger(tuned(tunables, tunable, otherwise), PLAN_MIN_THRESHOLD);
}

static void plan_rep_movsb(struct plan *plan, const struct cpu *cpu,
                           const struct defaults *defaults, const struct tunables *tunables)
{
    /* The ERMS kernel has only 16-byte vectors to set against it. */
    const size_t min = plan->kernel == KERNEL_ERMS ? 2 * KIB : defaults->rep_movsb_min;
    const size_t max = defaults->rep_movsb_max == PAST_THE_CACHE
                           ? plan->stream_min - 1
                           : in_bytes(defaults->rep_movsb_max, cpu);
    plan->rep_movsb_min = threshold(tunables, TUNABLE_REP_MOVSB_MIN, min);
    plan->rep_movsb_max = tuned(tunables, TUNABLE_REP_MOVSB_MAX, max);
    if (!CPU_HAS(cpu, CPU_ERMS) || plan->rep_movsb_min == PLAN_NEVER ||
        plan->rep_movsb_min > plan->rep_movsb_max) {
        plan->rep_movsb_min = PLAN_NEVER;
        plan->rep_movsb_max = 0;
    }
}

/* Tunables can widen AMD's window, never narrow it. */
static void plan_slow_distances(struct plan *plan, const struct cpu *cpu,
                                const struct tunables *tunables)
{
    plan->slow_min = tuned(tunables, TUNABLE_SLOW_MIN, 1);
    plan->slow_max =
        tuned(tunables, TUNABLE_SLOW_MAX, tunables->given[TUNABLE_SLOW_MIN] ? PAGE_BYTES - 1 : 0);
    if (cpu->vendor == VENDOR_AMD || cpu->vendor == VENDOR_HYGON) {
        plan->slow_min = smaller(plan->slow_min, CLIFF_MIN_DISTANCE);
        plan->slow_max = larger(plan->slow_max, CLIFF_GUARD_DISTANCE);
    }
}

struct plan smartcopy_plan_make(const struct cpu *cpu, const struct tunables *tunables)
{
    const struct defaults *const defaults = defaults_of(cpu);
    const char *reason;
    const enum kernel kernel =
        (enum kernel)tuned(tunables, TUNABLE_KERNEL, smartcopy_kernel_select(cpu, &reason));
    struct plan plan = {
        .stream_min = threshold(tunables, TUNABLE_STREAM_MIN, in_bytes(defaults->stream_min, cpu)),
        .prefetch_min =
            threshold(tunables, TUNABLE_PREFETCH_MIN, in_bytes(defaults->prefetch_min, cpu)),
        .loop_width = (uint32_t)smaller(smartcopy_kernel_width(kernel), defaults->widest_loop),
        .kernel = kernel,
    };
    plan_rep_movsb(&plan, cpu, defaults, tunables);
    plan_slow_distances(&plan, cpu, tunables);
    return plan;
}
