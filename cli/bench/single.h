/* --routine: one routine, run a fixed number of times with next to no other work, for perf or a
 * profiler to look at. */
#ifndef CLI_BENCH_SINGLE_H
#define CLI_BENCH_SINGLE_H

#include "cli/bench/request.h"

/* Returns the options that it heeds, and ends the command if one that it needs is missing. */
unsigned single_options(const struct request *request);

void single_run(const struct request *request);

#endif
