#include "cli/fixes/fix.h"

#include "cli/util/memory.h"

/* No copy that glibc would give to `rep movsb` is this long. */
static const struct glibc_setting cliff_settings[] = {{GLIBC_THRESHOLD_TUNABLE, GIB, NULL}, {0}};

static const struct glibc_setting huge_heap_settings[] = {
    {"glibc.malloc.hugetlb", 1, NULL},
    /* With a huge page or more, each thread's heap would start as one, however little it holds. */
    {"glibc.malloc.top_pad", MIB, "MALLOC_TOP_PAD_"},
    /* As high as glibc's own climbs. With less, blocks that it would reuse are mapped afresh. */
    {"glibc.malloc.mmap_threshold", 32 * MIB, "MALLOC_MMAP_THRESHOLD_"},
    /* Seldom reached, and within what a 32-bit child can hold. */
    {"glibc.malloc.trim_threshold", GIB, "MALLOC_TRIM_THRESHOLD_"},
    {0},
};

const struct fix_facts fix_facts[FIX_COUNT] = {
    [FIX_MEMCPY] = {"memcpy", "memcpy preload", DEFAULT_ON, .preload = "libsmartcopy-memcpy.so",
                    .functions = {"memcpy", "memmove", "mempcpy", "memset"}},
    [FIX_TUNABLE] = {"tunable", "glibc tunable", DEFAULT_ON_CLIFF, .settings = cliff_settings},
    [FIX_IO] = {"io", "io preload", DEFAULT_ON_CLIFF, .preload = "libsmartcopy-io.so",
                .functions = {"read", "pread", "pread64", "fread"}},
    [FIX_PREFAULT] = {"prefault", "copy prefault", .by_default = DEFAULT_OFF},
    [FIX_PREFAULT_READS] = {"prefault_reads", "read prefault", DEFAULT_OFF,
                            .preload = "libsmartcopy-prefault.so"},
    [FIX_HUGE_HEAP] = {"huge_heap", "huge heap", DEFAULT_OFF, .settings = huge_heap_settings,
                       .functions = {"malloc"}},
};

const char *fix_bypassed_by(enum fix fix, const struct image *image)
{
    if (image->is_go && fix != FIX_TUNABLE && fix != FIX_PREFAULT)
        return "is written in Go, whose runtime copies, allocates and reads by itself";
    if (image->has_sanitizer && *fix_facts[fix].functions)
        return "runs with a sanitizer, which keeps the calls";
    if (fix == FIX_MEMCPY && image->own_memcpy)
        return formatted("has a %s of its own", image->own_memcpy);
    if (fix == FIX_HUGE_HEAP && image->own_malloc)
        return formatted("has an allocator of its own (%s)", image->own_malloc);
    return NULL;
}

void take_choice(const struct flag *flag, const char *text)
{
    (void)text;
    *(enum choice *)flag->target = starts_with(flag->name, "--no-") ? CHOICE_OFF : CHOICE_ON;
}

enum choice request_choice(const struct request *request, enum fix fix)
{
    return request->choices[fix == FIX_PREFAULT_READS ? FIX_PREFAULT : fix];
}

bool request_is_idle(const struct request *request, const struct cpu *cpu)
{
    return request->only_if_affected && !cpu_has_cliff(cpu);
}

struct decision request_decide(const struct request *request, enum fix fix, const struct cpu *cpu)
{
    if (request_is_idle(request, cpu))
        return (struct decision){false, "--only-if-affected, and this CPU is not"};
    if (request_choice(request, fix) == CHOICE_ON)
        return (struct decision){true, "forced on"};
    if (request_choice(request, fix) == CHOICE_OFF)
        return (struct decision){false, "forced off"};
    if (fix_facts[fix].by_default == DEFAULT_OFF)
        return (struct decision){false, "not asked for"};
    /* As on Zen 2, where Linux's copy is at worst twice as slow, and a move costs as much. */
    if (fix == FIX_IO && cpu_has_cliff(cpu) && !cpu_has_read_cliff(cpu))
        return (struct decision){false, "Linux does not use rep movsb on this CPU"};
    if (cpu_has_cliff(cpu))
        return (struct decision){true, "this CPU has the rep movsb cliff"};
    if (fix_facts[fix].by_default == DEFAULT_ON && cpu->vendor != VENDOR_NO_CPUID)
        return (struct decision){true, "it serves every x86-64 CPU"};
    return (struct decision){false, "this CPU is not known to have the cliff"};
}
