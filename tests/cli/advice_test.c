/* Which fix `smartcopy profile` advises, for a run of one second on any kind of machine. */
#include "tests/unit.h"

#include "cli/profile/advice.h"

/* On each, a MiB takes a millisecond to fault, and as long on the cliff. */
#define MACHINE(...)                                                                \
    {                                                                               \
        .fault_seconds = 1e-3 * PAGE_BYTES / MIB, .has_prefault = true, __VA_ARGS__ \
    }
#define ZEN3(...)                                                                              \
    MACHINE(.cliff_byte_seconds = 1e-3 / MIB, .cures = {true, true}, .linux_is_exposed = true, \
            __VA_ARGS__)
static const struct machine intel = MACHINE(.has_huge_heap = true);
static const struct machine no_thp = MACHINE(.has_huge_heap = false);
static const struct machine zen3 = ZEN3(.has_huge_heap = true, .libc_is_exposed = true);
static const struct machine zen3_new_glibc = ZEN3(.has_huge_heap = true);

enum { NOTHING = -1 };

static const struct row {
    const char *name;
    const struct machine *machine;
    int expected;
    struct {
        uint64_t all, heap, large; /* faulted: in all, in the heap, and in large calls */
        uint64_t small, unused, spread, slow[CURE_COUNT];
    } mib;
} rows[] = {
    {"a heap of 7%", &intel, REMEDY_HUGE_HEAP, {.all = 70, .heap = 70}},
    {"a heap of 4%", &intel, NOTHING, {.all = 40, .heap = 40}},
    {"4% in small blocks", &intel, REMEDY_HUGE_HEAP, {.all = 40, .heap = 40, .small = 40}},
    {"40% in small blocks", &intel, REMEDY_HUGE_HEAP, {.all = 400, .heap = 400, .small = 400}},
    {"faults outside the heap", &intel, NOTHING, {.all = 400, .heap = 10}},
    {"a heap that is huge already", &intel, NOTHING, {.all = 10, .heap = 400}},
    {"an unused block", &intel, NOTHING, {.all = 400, .heap = 400, .unused = 390}},
    {"a sparse heap", &intel, NOTHING, {.all = 200, .heap = 200, .spread = 60}},
    {"large calls, in the heap", &intel, REMEDY_HUGE_HEAP, {.all = 200, .heap = 200, .large = 200}},
    {"large calls elsewhere", &intel, REMEDY_PREFAULT, {.all = 200, .large = 200}},
    {"no huge pages", &no_thp, REMEDY_PREFAULT, {.all = 200, .heap = 200, .large = 200}},
    {"slow copies", &zen3, REMEDY_RUN, {.slow[CURE_MEMCPY] = 100}},
    {"few slow copies", &zen3, NOTHING, {.slow[CURE_MEMCPY] = 2}},
    {"copies that glibc spares", &zen3_new_glibc, NOTHING, {.slow[CURE_MEMCPY] = 100}},
    {"slow reads", &zen3_new_glibc, REMEDY_RUN, {.slow[CURE_IO] = 100}},
    {"slow writes", &zen3, NOTHING, {.slow[CURE_NONE] = 500}},
    {"a CPU without the cliff", &intel, NOTHING, {.slow = {500, 500}}},
    {"reads, a small heap", &zen3, REMEDY_RUN, {.all = 20, .heap = 20, .slow[CURE_IO] = 100}},
    {"reads, a large heap", &zen3, REMEDY_HUGE_HEAP, {.all = 90, .heap = 90, .slow[CURE_IO] = 100}},
};

TEST(the_advice_is_the_fix_that_gains_most_if_that_is_enough)
{
    for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++) {
        static struct counts counts;
        counts.heap = (struct heap_bytes){row->mib.heap * MIB, row->mib.small * MIB,
                                          row->mib.unused * MIB, row->mib.spread * MIB};
        counts.prefault_bytes = row->mib.large * MIB;
        for (enum cure cure = 0; cure < CURE_COUNT; cure++)
            counts.cliff_bytes[cure] = row->mib.slow[cure] * MIB;
        const struct usage usage = {.cpu_seconds = 1, .faults = row->mib.all * MIB / PAGE_BYTES};
        const struct advice advice = advise(&counts, usage, row->machine);
        const int advised = advice.is_worthwhile ? (int)advice.best : NOTHING;
        const bool overshoots =
            row->machine == &intel && advice.speedup > 1 / (0.9 - advice.fault_share);
        if (advised != row->expected || overshoots ||
            !advice.against_prefault != (advised == REMEDY_PREFAULT))
            fail_msg("%s: advised %d, at %.2f", row->name, advised, advice.speedup);
    }
}

TEST(reads_lose_nothing_where_linux_does_without_rep_movsb)
{
    static const struct machine zen2 = MACHINE(.cliff_byte_seconds = 1e-3 / MIB);
    static const struct counts counts = {.cliff_bytes[CURE_IO] = 500 * MIB};
    const struct usage usage = {.cpu_seconds = 1};
    assert_true(advise(&counts, usage, &zen3).cliff_share > 0.4);
    assert_true(advise(&counts, usage, &zen2).cliff_share <= 0);
}

SUITE(NULL, NULL)
