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

    /* Measured on Zen 4: from this distance it slows only data that comes from memory. */
    CLIFF_ZEN4_MILD_DISTANCE = 16,

    /* What our own copies avoid, whatever the tunables say: the window and a margin. */
    CLIFF_GUARD_DISTANCE = 127,

    /* The sizes that glibc 2.34 to 2.39 gives to `rep movsb` on Zen 3. Linux gives it all. */
    CLIFF_GLIBC_MIN_COPY = 2113,
    CLIFF_GLIBC_MAX_COPY = (512 << 10) - 1,

    /* No earlier glibc copies with `rep movsb`, on any CPU. */
    CLIFF_FIRST_GLIBC = 20,

    /* The speed in the window, measured on an EPYC Milan. glibc bug 30994 reports 4.4. */
    CLIFF_GIGABYTES_PER_SECOND = 3,
};

/* The copies that glibc gives to `rep movsb` on a Zen 3, from release 2.`since` on. */
struct cliff_glibc {
    unsigned since;
    uint64_t min, max; /* both included; 0 and 0 for none */
    enum {
        MOVSB_WITH_ERMS,
        MOVSB_ALWAYS,      /* also on a CPU without ERMS */
        MOVSB_WITH_AVX512, /* none on a Zen 3, but from 8193 bytes on a Zen 4 */
    } when;
};

/* From the source of each release, without later fixes. Before 2.34 the upper end follows from the
 * L3, and these are for an EPYC with 256 MiB: a Ryzen may stop sooner. */
static inline const struct cliff_glibc *cliff_glibc(unsigned minor)
{
    static const struct cliff_glibc newest_first[] = {
        {40, 0, 0, MOVSB_WITH_ERMS},
        {34, CLIFF_GLIBC_MIN_COPY, CLIFF_GLIBC_MAX_COPY, MOVSB_WITH_ERMS},
        {33, 4097, 24 * MIB - 1, MOVSB_WITH_ERMS},
        {28, 4097, 192 * MIB - 1, MOVSB_WITH_ERMS},
        {24, 0, 0, MOVSB_WITH_AVX512},
        {CLIFF_FIRST_GLIBC, 2048, 10 * MIB - 1, MOVSB_ALWAYS},
        {0, 0, 0, MOVSB_WITH_ERMS},
    };
    const struct cliff_glibc *row = newest_first;
    while (minor < row->since)
        row++;
    return row;
}

/* The last distance at which even cached data is slow, on a CPU with the cliff. */
static inline size_t cliff_steep_end(const struct cpu *cpu)
{
    return cpu->uarch == UARCH_ZEN4 ? CLIFF_ZEN4_MILD_DISTANCE - 1 : CLIFF_MAX_DISTANCE;
}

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

/* Whether Linux's own copy falls off it. That is `rep movsb` only where the CPU claims ERMS. */
static inline bool cpu_has_read_cliff(const struct cpu *cpu)
{
    return cpu_has_cliff(cpu) && CPU_HAS(cpu, CPU_ERMS);
}

/* Of AMD's designs, only Zen 5 has been measured and found free of it. */
static inline bool cpu_may_have_cliff(const struct cpu *cpu)
{
    return (cpu->vendor == VENDOR_AMD || cpu->vendor == VENDOR_HYGON) && cpu->uarch != UARCH_ZEN5;
}

#endif
