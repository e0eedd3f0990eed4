/* The memory of an arena that has no backing allocator: small chunks from malloc, and the others
 * from mappings of our own. A mapping's header is a block from malloc, so that no page is touched
 * before its time, and the header stays put when the mapping moves.
 *
 * A tool that checks the heap cannot follow mremap, and looks for pointers only in malloc's blocks.
 * Under one, a block of malloc's stands in for each mapping. */
#ifndef ARENA_HEAP_H
#define ARENA_HEAP_H

#include "arena/shelf.h"

/* Makes a chunk of an allocator's block, or passes its NULL on. */
struct chunk *smartcopy_chunk_in(void *memory, size_t size);

/* A chunk of exactly that size, or NULL. */
struct chunk *smartcopy_heap_new(size_t size);
void smartcopy_heap_free(struct chunk *chunk);

/* Resizes a mapped chunk, whose memory may move. The bytes that matter are those of its room that
 * are open. Failure changes nothing. */
bool smartcopy_heap_remap(struct chunk *chunk, size_t size);

/* Says which pages a chunk wants, if it is a mapping. */
void smartcopy_heap_advise(struct chunk *chunk, enum advice advice);

/* Makes a mapped chunk read as zero, with no page resident. False if that cannot be done. */
bool smartcopy_heap_clear(struct chunk *chunk);

/* The cache (cache.c) keeps such chunks for the next arena, with their pages in place. This takes
 * one with a size from `least` up to `most`, or returns NULL. */
struct chunk *smartcopy_cache_take(size_t least, size_t most, enum choice choice);

/* Keeps or frees each chunk of a list. The last is the first to be taken again. */
void smartcopy_cache_put(struct chunk *list);

#endif
