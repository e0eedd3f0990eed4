#include "ifunc/plan.h"

/* A size in the table may be one of these, which depend on the CPU's caches or on stream_min. */
enum { L2_ALL = 1, L3_THIRD, L3_HALF, L3_MOST, TO_STREAM };

#define NEVER PLAN_NEVER

/* What suits one kind of CPU. */
struct defaults {
    size_t rep_movsb_min, rep_movsb_max, prefetch_min, lanes_min, stream_min;
    size_t rep_stosb_min, fill_stream_min;
    uint32_t widest_loop, stream_lanes;
};

enum { ZEN3, ZEN4, ZEN5, OTHER_AMD, SKYLAKE_SP, WITH_FSRM, NO_FSRM, OTHER_MAKER };

/* Where warm, cold and fresh destinations disagree, the method that saves more nanoseconds wins.
 * Linux has just cleared a fresh page in the cache, and a store past the cache must evict that. */
/* clang-format off */
static const struct defaults table[] = {
    /* Measured. `rep movsb` and `rep stosb` at best tie with the loops, warm or cold. Prefetching
     * gains 6% warm and loses 10% cold. Streaming loses 9% fresh, so it starts where glibc's does.
     * Zen 2, measured warm, agrees. */
    [ZEN3]        = {NEVER,    TO_STREAM, NEVER,  11 * KIB, L3_MOST,  NEVER,   L3_MOST, 32, 4},
    /* Measured, but for where streaming starts. The loop in two lanes loses up to 15% cold, and
     * streaming is 12% faster in two than in four. Zen 4 splits a 64-byte move in two, and a loop
     * of 32-byte ones is 6% faster. */
    [ZEN4]        = {NEVER,    TO_STREAM, NEVER,  NEVER,    L3_MOST,  NEVER,   L3_MOST, 32, 2},
    /* From probes on that CPU: `rep movsb` wins both warm and cold from 32 KiB to 8 MiB. Fills are
     * as in the next row. */
    [ZEN5]        = {32 * KIB, TO_STREAM, NEVER,  NEVER,    L3_THIRD, NEVER,   L3_MOST, 64, 4},
    /* Not measured: the methods that glibc 2.44 takes there, from the same sizes. */
    [OTHER_AMD]   = {NEVER,    TO_STREAM, NEVER,  NEVER,    L3_MOST,  NEVER,   L3_MOST, 64, 4},
    /* From probes on that CPU, in which non-temporal stores lose to prefetching at every size. */
    [SKYLAKE_SP]  = {8 * KIB,  L2_ALL,    L2_ALL, NEVER,    NEVER,    2 * KIB, NEVER,   64, 4},
    /* The methods of glibc 2.44 again, for Hygon too. Measured on Ice Lake: copies gain by streaming
     * sooner than glibc's, and fills stream twice as fast as `rep stosb`. */
    [WITH_FSRM]   = {2 * KIB,  TO_STREAM, NEVER,  NEVER,    L3_THIRD, 2 * KIB, L3_HALF, 64, 4},
    [NO_FSRM]     = {8 * KIB,  TO_STREAM, NEVER,  NEVER,    L3_THIRD, 2 * KIB, L3_HALF, 64, 4},
    /* Nothing is known of these makers' streaming fills. */
    [OTHER_MAKER] = {8 * KIB,  TO_STREAM, NEVER,  NEVER,    L3_THIRD, 2 * KIB, NEVER,   64, 4},
};
/* clang-format on */

static const struct defaults *defaults_of(const struct cpu *cpu)
{
    switch (cpu->uarch) {
    case UARCH_ZEN2:
    case UARCH_ZEN3:
        return &table[ZEN3];
    case UARCH_ZEN4:
        return &table[ZEN4];
    case UARCH_ZEN5:
        return &table[ZEN5];
    case UARCH_SKYLAKE_SP:
        return &table[SKYLAKE_SP];
    default:
        if (cpu->vendor == VENDOR_AMD)
            return &table[OTHER_AMD];
        if (cpu->vendor == VENDOR_OTHER)
            return &table[OTHER_MAKER];
        return &table[CPU_HAS(cpu, CPU_FSRM) ? WITH_FSRM : NO_FSRM];
    }
}

static size_t clamp(uint64_t value, size_t low, size_t high)
{
    return value > high ? high : larger((size_t)value, low);
}

/* The bounds are for hypervisors, which report caches of no bytes, or the whole host's. Other cores
 * and other guests use L3 too, so a copy can count on a part of it only. */
static size_t in_bytes(size_t size, const struct cpu *cpu)
{
    const size_t l3 = clamp(cpu->l3, 8 * MIB, 96 * MIB);
    switch (size) {
    case L2_ALL:
        return clamp(cpu->l2, 256 * KIB, 4 * MIB);
    case L3_THIRD:
        return clamp(l3 / 3 / MIB, 4, 16) * MIB;
    case L3_HALF:
        return l3 / 2;
    case L3_MOST:
        return l3 / 4 * 3 + 1; /* at the round size itself, glibc does not stream yet */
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
    const size_t max = defaults->rep_movsb_max == TO_STREAM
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

/* Tunables can widen the guard around the cliff, never narrow it. */
static void plan_slow_distances(struct plan *plan, const struct cpu *cpu,
                                const struct tunables *tunables)
{
    plan->slow_min = tuned(tunables, TUNABLE_SLOW_MIN, 1);
    plan->slow_max =
        tuned(tunables, TUNABLE_SLOW_MAX, tunables->given[TUNABLE_SLOW_MIN] ? PAGE_BYTES - 1 : 0);
    if (cpu_may_have_cliff(cpu)) {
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
        .lanes_min = threshold(tunables, TUNABLE_LANES_MIN, defaults->lanes_min),
        .prefault_min = threshold(tunables, TUNABLE_PREFAULT_MIN, PLAN_NEVER),
        .loop_width = (uint32_t)smaller(smartcopy_kernel_width(kernel), defaults->widest_loop),
        .kernel = kernel,
        .stream_lanes = defaults->stream_lanes,
        .rep_stosb_min = CPU_HAS(cpu, CPU_ERMS)
                             ? threshold(tunables, TUNABLE_REP_STOSB_MIN, defaults->rep_stosb_min)
                             : PLAN_NEVER,
        .fill_stream_min =
            threshold(tunables, TUNABLE_FILL_STREAM_MIN, in_bytes(defaults->fill_stream_min, cpu)),
    };
    plan_rep_movsb(&plan, cpu, defaults, tunables);
    plan_slow_distances(&plan, cpu, tunables);
    return plan;
}
