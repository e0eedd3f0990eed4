/* Chunks of heap.h that destroyed arenas leave for the next, with their pages still in place. */
#ifndef ARENA_CACHE_H
#define ARENA_CACHE_H

#include "arena/shelf.h"

/* A chunk with a size from `least` up to `most`, or NULL. */
struct chunk *smartcopy_cache_take(size_t least, size_t most, enum choice choice);

/* Keeps or frees each chunk of a list. The last is the first to be taken again. */
void smartcopy_cache_put(struct chunk *list);

#endif
