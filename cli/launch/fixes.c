#include "cli/launch/fixes.h"

#include "cli/launch/environment.h"
#include "cli/util/memory.h"

#include <stdlib.h>

/* No copy that glibc would give to `rep movsb` is this long. */
#define TUNABLE_SETTING "glibc.cpu.x86_rep_movsb_threshold=0x40000000"

static const struct {
    const char *key, *title, *preload;
} fixes[FIX_COUNT] = {
    [FIX_MEMCPY] = {"memcpy", "memcpy preload", "libsmartcopy-memcpy.so"},
    [FIX_MALLOC] = {"malloc", "malloc preload", "libsmartcopy-malloc.so"},
    [FIX_TUNABLE] = {"tunable", "glibc tunable", NULL},
};

const char *fix_key(enum fix fix)
{
    return fixes[fix].key;
}

const char *fix_title(enum fix fix)
{
    return fixes[fix].title;
}

static struct outcome decide(enum fix fix, enum choice choice, const struct cpu *cpu)
{
    if (choice != CHOICE_AUTOMATIC)
        return (struct outcome){choice == CHOICE_ON,
                                choice == CHOICE_ON ? "forced on" : "forced off", NULL};
    if (cpu_has_cliff(cpu))
        return (struct outcome){true, "this CPU has the rep movsb cliff", NULL};
    if (fix == FIX_MEMCPY && X86_64)
        return (struct outcome){true, "it serves every x86-64 CPU", NULL};
    return (struct outcome){false, "this CPU is not known to have the cliff", NULL};
}

static char *obstacle_in(const struct program *program, const char *predicate)
{
    return predicate ? xasprintf("%s %s", program->path, predicate) : NULL;
}

/* A preload that is loaded still gets only the calls that would have gone to a library. */
static char *own_routine(enum fix fix, const struct program *program)
{
    const struct image *const image = &program->image;
    if (!image->has_sections)
        return obstacle_in(program, "has no section headers, so assume the worst");
    if (image->is_go)
        return obstacle_in(program,
                           "is written in Go, whose runtime copies and allocates by itself");
    if (fix == FIX_MEMCPY && image->own_memcpy)
        return xasprintf("%s has a %s of its own", program->path, image->own_memcpy);
    if (fix == FIX_MALLOC && image->own_malloc)
        return xasprintf("%s has an allocator of its own (%s)", program->path, image->own_malloc);
    return NULL;
}

/* A preload that the program merely ignores is set all the same, for its children. */
static char *add_preload(enum fix fix, const struct program *program)
{
    const char *const rejection = program ? program_rejects_preloads(program) : NULL;
    if (rejection) {
        environment_remove_preload(fixes[fix].preload);
        return obstacle_in(program, rejection);
    }
    char *const problem = environment_add_preload(fixes[fix].preload);
    if (problem || !program)
        return problem;
    const char *const ignored = program_ignores_preloads(program);
    return ignored ? obstacle_in(program, ignored) : own_routine(fix, program);
}

static char *add_tunable(const struct program *program)
{
    char *const theirs = environment_add_tunable(TUNABLE_SETTING);
    if (!theirs)
        return program ? obstacle_in(program, program_ignores_tunables(program)) : NULL;
    char *const obstacle = xasprintf("GLIBC_TUNABLES already has %s, which stays", theirs);
    free(theirs);
    return obstacle;
}

struct outcome fix_apply(enum fix fix, const struct request *request, const struct cpu *cpu,
                         const struct program *program)
{
    if (request_is_idle(request, cpu))
        return (struct outcome){false, "--only-if-affected, and this CPU is not", NULL};
    const char *const preload = fixes[fix].preload;
    struct outcome outcome = decide(fix, request->choices[fix], cpu);
    if (outcome.wanted)
        outcome.obstacle = preload ? add_preload(fix, program) : add_tunable(program);
    else if (request->choices[fix] == CHOICE_OFF && preload) /* an outer run may have set it */
        environment_remove_preload(preload);
    else if (request->choices[fix] == CHOICE_OFF)
        environment_remove_tunable(TUNABLE_SETTING);
    return outcome;
}
