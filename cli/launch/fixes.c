#include "cli/launch/fixes.h"

#include "base/prefault.h"
#include "cli/fixes/huge-heap.h"
#include "cli/launch/environment.h"
#include "cli/launch/reach.h"
#include "cli/util/memory.h"
#include "ifunc/tunables.h"

#include <stdio.h>
#include <stdlib.h>

struct setting {
    char text[64];
};

static struct setting threshold_setting(void)
{
    struct setting setting;
    snprintf(setting.text, sizeof setting.text, GLIBC_THRESHOLD_TUNABLE "=%#zx", FIXED_THRESHOLD);
    return setting;
}

static struct setting text_of(const struct glibc_setting *row)
{
    struct setting setting;
    snprintf(setting.text, sizeof setting.text, "%s=%#llx", row->name,
             (unsigned long long)row->value);
    return setting;
}

static char *set_huge_heap(void)
{
    for (const struct glibc_setting *row = huge_heap_settings; row->name; row++) {
        char *const theirs = environment_last_setting(&glibc_tunables, row->name);
        if (!theirs && !(row->variable && getenv(row->variable)))
            environment_prepend(&glibc_tunables, text_of(row).text);
        free(theirs);
    }
    return NULL;
}

static struct setting prefault_setting(void)
{
    struct setting setting;
    snprintf(setting.text, sizeof setting.text, "%s=%zu",
             smartcopy_tunable_key(TUNABLE_PREFAULT_MIN), PREFAULT_SUGGESTED_MIN);
    return setting;
}

/* What the library would make of our environment. False if that sets no prefault_min. */
static bool prefault_min_in_force(const struct cpu *cpu, size_t *min)
{
    const struct tunables tunables =
        smartcopy_tunables_parse(getenv(TUNABLES_VARIABLE), cpu, NULL, NULL);
    *min = tunables.value[TUNABLE_PREFAULT_MIN];
    return tunables.given[TUNABLE_PREFAULT_MIN];
}

static bool is_set(enum fix fix, const struct cpu *cpu)
{
    size_t min;
    if (fix == FIX_PREFAULT)
        return prefault_min_in_force(cpu, &min) && min != PLAN_NEVER;
    if (fix == FIX_TUNABLE)
        return environment_has(&glibc_tunables, threshold_setting().text);
    if (fix == FIX_HUGE_HEAP)
        return environment_has(&glibc_tunables, text_of(huge_heap_settings).text);
    return environment_has(&preloads, fix_facts[fix].preload);
}

/* Takes out what an outer run has put in. */
static void unset(enum fix fix)
{
    if (fix == FIX_PREFAULT)
        environment_remove(&our_tunables, prefault_setting().text);
    else if (fix == FIX_TUNABLE)
        environment_remove(&glibc_tunables, threshold_setting().text);
    else if (fix == FIX_HUGE_HEAP)
        for (const struct glibc_setting *row = huge_heap_settings; row->name; row++)
            environment_remove(&glibc_tunables, text_of(row).text);
    else
        environment_remove(&preloads, fix_facts[fix].preload);
}

/* Each of these returns why the fix could not be set, or NULL. */

static char *set_threshold(void)
{
    const struct setting ours = threshold_setting();
    char *const theirs = environment_last_setting(&glibc_tunables, GLIBC_THRESHOLD_TUNABLE);
    char *problem = NULL;
    if (!theirs)
        environment_prepend(&glibc_tunables, ours.text);
    else if (strcmp(theirs, ours.text) != 0)
        problem = xasprintf("GLIBC_TUNABLES already has %s, which stays", theirs);
    free(theirs);
    return problem;
}

static char *prefault_refusal(const struct cpu *cpu)
{
    size_t min;
    return prefault_min_in_force(cpu, &min) && min == PLAN_NEVER
               ? xasprintf(TUNABLES_VARIABLE " already has prefault_min=never, which stays")
               : NULL;
}

static char *set_prefault_min(const struct cpu *cpu)
{
    size_t min;
    if (prefault_min_in_force(cpu, &min))
        return prefault_refusal(cpu);
    environment_prepend(&our_tunables, prefault_setting().text);
    if (prefault_min_in_force(cpu, &min))
        return NULL;
    unset(FIX_PREFAULT);
    return xasprintf(TUNABLES_VARIABLE " is too long to take prefault_min");
}

/* A preload that the program merely ignores is set all the same, for its children. */
static char *set_preload(enum fix fix, const struct program *program)
{
    const char *const rejection = program ? program_rejects_preloads(program) : NULL;
    if (!rejection)
        return environment_add_preload(fix_facts[fix].preload);
    unset(fix);
    return xasprintf("%s %s", program->path, rejection);
}

static char *set(enum fix fix, const struct cpu *cpu, const struct program *program)
{
    if (fix == FIX_TUNABLE)
        return set_threshold();
    if (fix == FIX_HUGE_HEAP)
        return set_huge_heap();
    if (fix == FIX_PREFAULT)
        return set_prefault_min(cpu);
    char *const problem = set_preload(fix, program);
    return !problem && fix == FIX_PREFAULT_READS ? prefault_refusal(cpu) : problem;
}

static struct fix_outcome apply(enum fix fix, const struct request *request, const struct cpu *cpu,
                                const struct program *program)
{
    const struct decision decision = request_decide(request, fix, cpu);
    if (decision.wanted)
        return (struct fix_outcome){OUTCOME_ON, decision.reason, set(fix, cpu, program)};
    if (request_is_idle(request, cpu))
        return (struct fix_outcome){OUTCOME_OFF, decision.reason, NULL};
    if (request->choices[fix] == CHOICE_OFF)
        unset(fix);
    if (!is_set(fix, cpu))
        return (struct fix_outcome){OUTCOME_OFF, decision.reason, NULL};
    /* Set anew, so that the preloads keep their order. */
    return (struct fix_outcome){OUTCOME_INHERITED, "the environment has it already",
                                set(fix, cpu, program)};
}

void fixes_apply(const struct request *request, const struct cpu *cpu,
                 const struct program *program, struct fix_outcome outcomes[FIX_COUNT])
{
    for (enum fix fix = 0; fix < FIX_COUNT; fix++) {
        outcomes[fix] = apply(fix, request, cpu, program);
        if (program && outcomes[fix].state != OUTCOME_OFF)
            reach_judge(fix, program, outcomes);
    }
}

const char *fix_bypassed_by(enum fix fix, const struct image *image)
{
    static char text[64];
    if (image->is_go)
        return "is written in Go, whose runtime copies, allocates and reads by itself";
    if (fix == FIX_MEMCPY && image->own_memcpy)
        snprintf(text, sizeof text, "has a %s of its own", image->own_memcpy);
    else if (fix == FIX_HUGE_HEAP && image->own_malloc)
        snprintf(text, sizeof text, "has an allocator of its own (%s)", image->own_malloc);
    else
        return NULL;
    return text;
}
