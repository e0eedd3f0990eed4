#include "cli/fixes/fix.h"

#include "cli/fixes/huge-heap.h"

#include <stdio.h>

/* No copy that glibc would give to `rep movsb` is this long. */
static const struct glibc_setting cliff_settings[] = {{GLIBC_THRESHOLD_TUNABLE, GIB, NULL}, {0}};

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
    static char text[64];
    if (image->is_go && fix != FIX_TUNABLE && fix != FIX_PREFAULT)
        return "is written in Go, whose runtime copies, allocates and reads by itself";
    if (image->has_sanitizer && *fix_facts[fix].functions)
        return "runs with a sanitizer, which keeps the calls";
    if (fix == FIX_MEMCPY && image->own_memcpy)
        snprintf(text, sizeof text, "has a %s of its own", image->own_memcpy);
    else if (fix == FIX_HUGE_HEAP && image->own_malloc)
        snprintf(text, sizeof text, "has an allocator of its own (%s)", image->own_malloc);
    else
        return NULL;
    return text;
}

void request_take_option(struct request *request, int option)
{
    if (option == OPTION_IF_AFFECTED)
        request->only_if_affected = true;
    else if (option >= OPTION_OFF)
        request->choices[option - OPTION_OFF] = CHOICE_OFF;
    else if (option >= OPTION_ON)
        request->choices[option - OPTION_ON] = CHOICE_ON;
    request->choices[FIX_PREFAULT_READS] = request->choices[FIX_PREFAULT];
}

bool request_is_idle(const struct request *request, const struct cpu *cpu)
{
    return request->only_if_affected && !cpu_has_cliff(cpu);
}

struct decision request_decide(const struct request *request, enum fix fix, const struct cpu *cpu)
{
    if (request_is_idle(request, cpu))
        return (struct decision){false, "--only-if-affected, and this CPU is not"};
    if (request->choices[fix] == CHOICE_ON)
        return (struct decision){true, "forced on"};
    if (request->choices[fix] == CHOICE_OFF)
        return (struct decision){false, "forced off"};
    if (fix_facts[fix].by_default == DEFAULT_OFF)
        return (struct decision){false, "not asked for"};
    /* Without ERMS, as on Zen 2, Linux's copy is at worst twice as slow, and a move costs as much.
     */
    if (fix == FIX_IO && cpu_has_cliff(cpu) && !CPU_HAS(cpu, CPU_ERMS))
        return (struct decision){false, "Linux does not use rep movsb on this CPU"};
    if (cpu_has_cliff(cpu))
        return (struct decision){true, "this CPU has the rep movsb cliff"};
    if (fix_facts[fix].by_default == DEFAULT_ON && cpu->vendor != VENDOR_NO_CPUID)
        return (struct decision){true, "it serves every x86-64 CPU"};
    return (struct decision){false, "this CPU is not known to have the cliff"};
}
