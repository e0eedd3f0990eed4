/* Times routines at every distance. */
#ifndef CLI_SWEEP_SWEEP_H
#define CLI_SWEEP_SWEEP_H

#include "cli/sweep/windows.h"

enum { MAX_COPY_SIZE = 1 << 20, MAX_READ_SIZE = 64 << 10 };

/* Completes sweeps that have only their routine and role set, within about `max_seconds`. A size
 * that a routine copies too slowly at every distance is left out, with those above it. */
void sweeps_run(struct sweep *sweeps, size_t count, double max_seconds);

#endif
