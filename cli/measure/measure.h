/* Takes the samples. */
#ifndef CLI_CHECK_MEASURE_H
#define CLI_CHECK_MEASURE_H

#include "cli/measure/sweep.h"

/* Fills the rows of sweeps that have only their routine and role set, within about `max_seconds`.
 * A size that a routine copies too slowly at every distance is left out, with those above it. */
void measure_sweeps(struct sweep *sweeps, size_t count, double max_seconds);

/* The time of a read() to that page offset, over that of a read() to the middle of a page. */
double measure_read_slowdown(unsigned page_offset);

#endif
