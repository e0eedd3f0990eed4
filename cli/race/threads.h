/* One large copy, or one read of a cached file, on as many threads as pay. */
#ifndef CLI_RACE_THREADS_H
#define CLI_RACE_THREADS_H

#include "cli/race/work.h"

struct transfer {
    const char *label;
    bool reads;
    bool fresh; /* the destination is mapped anew for each turn, which must be one repeat */
    size_t dst;
};

/* The task's `input` is one of those. */
extern const struct work large_transfers;

void run_on_threads(void *job, size_t repeats);
void run_on_one_thread(void *job, size_t repeats); /* the same functions, with `threads` 1 */
void run_in_libc(void *job, size_t repeats);       /* memcpy or pread */

#endif
