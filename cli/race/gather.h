/* smartcopy_gather, beside what a user would write in its place. */
#ifndef CLI_RACE_GATHER_H
#define CLI_RACE_GATHER_H

#include "cli/race/work.h"

/* Joins pieces of 1 to `size` bytes, from anywhere in `src_span`. A piece counts as a call. Each
 * turn has new ones, so that neither the branch predictor nor the cache learns them. */
extern const struct work scattered_pieces;

/* Its routines. The last moves 16 bytes at a time, past the end of each piece. */
void run_gather(void *job, size_t repeats);
void run_memcpy_loop(void *job, size_t repeats);
void run_overrunning_loop(void *job, size_t repeats);

#endif
