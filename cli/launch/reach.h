/* Whether a fix that is in the environment will reach a program. */
#ifndef CLI_LAUNCH_REACH_H
#define CLI_LAUNCH_REACH_H

#include "cli/launch/fixes.h"

/* Corrects outcomes[fix] for `program`. The outcomes before it must be final. */
void reach_judge(enum fix fix, const struct program *program,
                 struct fix_outcome outcomes[FIX_COUNT]);

#endif
