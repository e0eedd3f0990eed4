/* Applies the fixes to our environment, and says what becomes of each. */
#ifndef CLI_LAUNCH_FIXES_H
#define CLI_LAUNCH_FIXES_H

#include "cli/launch/program.h"
#include "cli/launch/request.h"

struct fix_outcome {
    enum {
        OUTCOME_OFF,
        OUTCOME_ON,
        OUTCOME_INHERITED, /* not asked for, but in the environment already */
        OUTCOME_LINKED,    /* the program has the same code built in */
        OUTCOME_UNNEEDED,
    } state;
    const char *reason; /* for the state */
    char *obstacle;     /* why the fix misses all the same; NULL if it does not */
};

/* `program` may be NULL. The caller frees each obstacle. */
void fixes_apply(const struct request *request, const struct cpu *cpu,
                 const struct program *program, struct fix_outcome outcomes[FIX_COUNT]);

/* Why a preload that is loaded would not get the executable's own calls, or NULL. It completes
 * "PATH ...", and lasts until the next call. */
const char *fix_bypassed_by(enum fix fix, const struct image *image);

#endif
