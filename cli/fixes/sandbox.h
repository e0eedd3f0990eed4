/* Whether the seccomp filters that a program will inherit from us allow a fix's system calls. */
#ifndef CLI_FIXES_SANDBOX_H
#define CLI_FIXES_SANDBOX_H

#include "cli/fixes/fix.h"

/* Why the fix must stay out, or NULL. Under a filter it tries the calls in a child, and tells the
 * io preload the result through our environment: see preload/io/filters.h. */
const char *sandbox_objection(enum fix fix);

/* Whether starting that child is itself a risk, as under a filter that a service manager has made
 * for this program alone. */
bool sandbox_may_forbid_trials(void);

#endif
