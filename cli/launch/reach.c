#include "cli/launch/reach.h"

#include "cli/launch/environment.h"
#include "cli/util/memory.h"

#include <stdlib.h>

/* From this release, one malformed item makes glibc ignore all of GLIBC_TUNABLES. */
enum { FIRST_STRICT_GLIBC = 39 };

static char *obstacle_in(const struct program *program, const char *predicate)
{
    return predicate ? xasprintf("%s %s", program->path, predicate) : NULL;
}

static char *obstacle_to_preload(enum fix fix, const struct program *program)
{
    const char *const ignored = program_ignores_preloads(program);
    if (ignored)
        return obstacle_in(program, ignored);
    if (!program->image.has_sections)
        return obstacle_in(program, "has no section headers, so assume the worst");
    return obstacle_in(program, fix_bypassed_by(fix, &program->image));
}

static char *obstacle_to_tunable(const struct program *program)
{
    const char *const ignored = program_ignores_tunables(program);
    if (ignored || program->glibc.minor < FIRST_STRICT_GLIBC ||
        !environment_has_malformed_setting(&glibc_tunables))
        return obstacle_in(program, ignored);
    return obstacle_in(program, "has a glibc that ignores GLIBC_TUNABLES for one malformed item");
}

/* It is our own routines that prefault, so the program must get them somehow. */
static char *obstacle_to_prefault(const struct program *program, const struct fix_outcome *copies)
{
    if (program->image.has_dropin || program->image.has_library)
        return obstacle_in(program, program_ignores_variables(program));
    if (copies->state == OUTCOME_OFF)
        return obstacle_in(program, "has neither the memcpy preload nor smartcopy linked in");
    return copies->obstacle ? xasprintf("%s", copies->obstacle) : NULL;
}

void reach_judge(enum fix fix, const struct program *program,
                 struct fix_outcome outcomes[FIX_COUNT])
{
    struct fix_outcome *const outcome = &outcomes[fix];
    if (fix == FIX_MEMCPY && program->image.has_dropin &&
        (!outcome->obstacle || program_rejects_preloads(program))) {
        free(outcome->obstacle);
        *outcome = (struct fix_outcome){OUTCOME_LINKED, "the drop-in does its work", NULL};
    } else if (outcome->obstacle)
        return;
    else if (fix == FIX_TUNABLE && glibc_predates_rep_movsb(program->glibc.minor))
        *outcome = (struct fix_outcome){OUTCOME_UNNEEDED, "its glibc does not use rep movsb", NULL};
    else if (fix == FIX_TUNABLE || fix == FIX_HUGE_HEAP)
        outcome->obstacle = obstacle_to_tunable(program);
    else if (fix == FIX_PREFAULT)
        outcome->obstacle = obstacle_to_prefault(program, &outcomes[FIX_MEMCPY]);
    else
        outcome->obstacle = obstacle_to_preload(fix, program);
}
