/* Finds the libraries that make copies without passing through the profiler. */
#ifndef PRELOAD_PROFILE_BYPASS_H
#define PRELOAD_PROFILE_BYPASS_H

#include "preload/profile/tally.h"

/* Sets hides_copies for each that is loaded now. The command examines the program itself. */
void bypass_record(struct tally *tally);

#endif
