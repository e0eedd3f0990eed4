#include "cli/launch/request.h"

const struct fix_facts fix_facts[FIX_COUNT] = {
    [FIX_MEMCPY] = {"memcpy", "memcpy preload", "libsmartcopy-memcpy.so", "memcpy", DEFAULT_ON},
    [FIX_TUNABLE] = {"tunable", "glibc tunable", NULL, NULL, DEFAULT_ON_CLIFF},
    [FIX_IO] = {"io", "io preload", "libsmartcopy-io.so", "read", DEFAULT_ON_CLIFF},
    [FIX_PREFAULT] = {"prefault", "copy prefault", NULL, NULL, DEFAULT_OFF},
    [FIX_PREFAULT_READS] = {"prefault_reads", "read prefault", "libsmartcopy-prefault.so", "read",
                            DEFAULT_OFF},
    [FIX_HUGE_HEAP] = {"huge_heap", "huge heap", NULL, NULL, DEFAULT_OFF},
};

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
    if (cpu_has_cliff(cpu))
        return (struct decision){true, "this CPU has the rep movsb cliff"};
    if (fix_facts[fix].by_default == DEFAULT_ON && X86_64)
        return (struct decision){true, "it serves every x86-64 CPU"};
    return (struct decision){false, "this CPU is not known to have the cliff"};
}
