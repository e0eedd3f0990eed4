/* Whether the seccomp filters that a program will inherit from us allow the system calls that we
 * add. They are tried in a child, unless the filter may forbid even that. */
#ifndef CLI_FIXES_SANDBOX_H
#define CLI_FIXES_SANDBOX_H

#include "cli/fixes/fix.h"

/* Lets the others start that child under any filter. Call it first. */
void sandbox_risk_trials(void);

/* Why the fix must stay out, or NULL. The io preload is told the result through our environment:
 * see preload/io/filters.h. */
const char *sandbox_objection(enum fix fix);

/* Whether we may go beyond the loader's calls: to inspect the program in full, to warn, and to have
 * its loader expand $PLATFORM. */
bool sandbox_allows_extras(void);

bool sandbox_allows_profiler(void);

#endif
