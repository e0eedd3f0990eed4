/* Every fact about the cliff: `rep movsb` collapses when the destination lies just past the
 * source's page offset. docs/cliff.md has the measurements. */
#ifndef CPUDETECT_CLIFF_H
#define CPUDETECT_CLIFF_H

#include "base/bytes.h"
#include "cpudetect/cpu.h"

enum {
    /* The window: the distances measured slow on Zen 2, 3 and 4. */
    CLIFF_MIN_DISTANCE = 1,
    CLIFF_MAX_DISTANCE = 31,

    /* What our own copies avoid, whatever the tunables say: the window and a margin. */
    CLIFF_GUARD_DISTANCE = 127,

    /* The sizes that glibc 2.34 to 2.39 gives to `rep movsb` on Zen 3. Linux gives it all. */
    CLIFF_GLIBC_MIN_COPY = 2113,
    CLIFF_GLIBC_MAX_COPY = (512 << 10) - 1,
};

/* For a read, `src` is the offset in the file. */
static inline size_t distance_between(uint64_t dst, uint64_t src)
{
    return (size_t)((dst - src) % PAGE_BYTES);
}

static inline bool cliff_window_holds(size_t distance)
{
    return CLIFF_MIN_DISTANCE <= distance && distance <= CLIFF_MAX_DISTANCE;
}

/* The model decides, not ERMS and FSRM: firmware can hide them, and Zen 2 has it without them. */
static inline bool cpu_has_cliff(const struct cpu *cpu)
{
    return cpu->uarch == UARCH_ZEN2 || cpu->uarch == UARCH_ZEN3 || cpu->uarch == UARCH_ZEN4;
}

/* Of AMD's designs, only Zen 5 has been measured and found free of it. */
static inline bool cpu_may_have_cliff(const struct cpu *cpu)
{
    return (cpu->vendor == VENDOR_AMD || cpu->vendor == VENDOR_HYGON) && cpu->uarch != UARCH_ZEN5;
}

#endif
