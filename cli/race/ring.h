/* What smartcopy_stream is for: filling a ring fast, and sparing what else is in the cache. */
#ifndef CLI_RACE_RING_H
#define CLI_RACE_RING_H

#include "cli/race/work.h"

/* One repeat is a payload of `size` bytes, into a ring of `dst_span`. Each starts `dst` bytes past
 * a cache line. The routines share the ring, so that none finds its slots cached. */
extern const struct work ring_writes;

/* One repeat loads each line of a hot set of `src_span` bytes. Before its turn the routine writes
 * a burst into such a ring, unless its `copy` is NULL. */
extern const struct work hot_set_loads;

/* For a producer that publishes each payload by itself. */
void *stream_and_fence(void *dst, const void *src, size_t n);

#endif
