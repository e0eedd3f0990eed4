/* Puts the fixes into our environment, for the program that we start, and takes them out. */
#ifndef CLI_FIXES_APPLY_H
#define CLI_FIXES_APPLY_H

#include "cli/fixes/judge.h"

/* Off if that cannot be done. If it is on, a reason names a setting of the user's that stays. */
struct verdict fix_apply(enum fix fix, const struct cpu *cpu);

/* Whether the environment has it, as under an outer run. */
bool fix_is_applied(enum fix fix, const struct cpu *cpu);

/* Takes out what fix_apply would have put in, and none of the user's own. */
void fix_withdraw(enum fix fix);

#endif
