/* Finds the children that the profiler cannot see. A process records each program that it sets out
 * to run, and the profiler removes the record when it starts in that program. Whatever kept it out,
 * the record then stays. */
#ifndef PRELOAD_PROFILE_LAUNCHES_H
#define PRELOAD_PROFILE_LAUNCHES_H

#include "preload/profile/tally.h"

/* Removes the record of this process. `executable` is where /proc/self/exe leads. */
void launch_arrived(struct tally *tally, const char *executable, char *const *argv);

#endif
