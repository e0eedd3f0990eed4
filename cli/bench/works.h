/* The kinds of work that only bench has. */
#ifndef CLI_BENCH_WORKS_H
#define CLI_BENCH_WORKS_H

#include "cli/race/work.h"

/* edge.c. Short calls where a masked move is slow: beside an absent page, at NULL, and when a load
 * must wait for the store before it. */

enum edge_place { BEFORE_UNMAPPED, BEFORE_UNTOUCHED, IN_PAGE, FURTHER_IN_PAGE, APART, AT_NULL };

struct edge {
    const char *labels[2]; /* by operation */
    size_t size;
    enum edge_place src, dst;
    bool and_back;
};

/* `input` is a struct edge. */
extern const struct work edge_calls;

/* ring.c. What smartcopy_stream is for: filling a ring fast, and sparing the rest of the cache. */

/* One repeat is a payload of `size` bytes, into a ring of `dst_span`. Each starts `dst` bytes past
 * a cache line. The routines share the ring, so that none finds its slots cached. */
extern const struct work ring_writes;

/* One repeat loads each line of a hot set of `src_span` bytes. Before its turn the routine writes
 * a burst into such a ring, unless its `copy` is NULL. */
extern const struct work hot_set_loads;

/* For a producer that publishes each payload by itself. */
void *stream_and_fence(void *dst, const void *src, size_t n);

/* threads.c. One large copy, or one read of a cached file, on as many threads as pay. */

struct transfer {
    const char *label;
    bool reads;
    bool fresh; /* the destination is mapped anew for each turn, which must be one repeat */
    size_t dst;
};

/* The task's `input` is one of those. */
extern const struct work large_transfers;

loop_fn run_on_threads;
loop_fn run_on_one_thread; /* the same functions, with `threads` 1 */
loop_fn run_in_libc;       /* memcpy or pread */

/* gather.c. smartcopy_gather, beside what a user would write in its place. */

/* Joins pieces of 1 to `size` bytes, from anywhere in `src_span`. A piece counts as a call. Each
 * turn has new ones, so that neither the branch predictor nor the cache learns them. */
extern const struct work scattered_pieces;

/* Its routines. The last moves 16 bytes at a time, past the end of each piece. */
loop_fn run_gather, run_memcpy_loop, run_overrunning_loop;

#endif
