/* What will become of the fixes in a program that has not started yet. */
#ifndef CLI_RUN_FORESEE_H
#define CLI_RUN_FORESEE_H

#include "cli/fixes/judge.h"
#include "cli/host/program.h"

/* `verdicts` holds what fix_apply said of each fix, and is corrected for `program`. */
void foresee(struct verdict verdicts[FIX_COUNT], const struct program *program);

#endif
