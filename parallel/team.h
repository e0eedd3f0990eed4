/* Splits work on a range of bytes among threads that start and end within the call. */
#ifndef PARALLEL_TEAM_H
#define PARALLEL_TEAM_H

#include "base/bytes.h"

#include <stdbool.h>

/* A part is a huge page of the destination, or one page table: no two threads fault in the same. */
enum { TEAM_PART_BYTES = HUGE_PAGE_BYTES };

/* Less is not worth a system call. */
enum { TEAM_MIN_BYTES = 2 * TEAM_PART_BYTES };

struct part {
    size_t from, to;
    bool fresh; /* Linux has just cleared its pages, so they are in the CPU's cache */
};

struct task {
    /* Any thread may be the one that calls it. After it has returned false no later part is begun,
     * but every earlier one is finished. */
    bool (*work)(void *context, struct part part);
    void *context;
    char *dst;       /* which each thread prefaults for its own part */
    size_t size;     /* TEAM_MIN_BYTES or more */
    bool even_parts; /* they count from `dst`, and not from its huge page */
};

/* On up to `threads` threads, the caller's among them; 0 for as many as pay. It is a cancellation
 * point only if `work` is. The caller's signal handlers run while no helper exists. */
void smartcopy_team_run(const struct task *task, unsigned threads);

#endif
