/* The memory of an arena that has no backing allocator: small chunks from malloc, and the others
 * from mappings of our own. A mapping's header is a block from malloc, so that no page is touched
 * before its time, and the header stays put when the mapping moves. */
#ifndef ARENA_HEAP_H
#define ARENA_HEAP_H

#include "arena/state.h"

/* malloc would map a chunk of this size itself, or soon give its pages back. */
enum { MAPPED_CHUNK_MIN = 256 << 10 };

/* A huge page becomes resident whole, so it is not for memory that may be touched here and there.
 */
enum pages { SMALL_PAGES, HUGE_PAGES };

/* A chunk of exactly that size, or NULL. */
struct chunk *smartcopy_heap_new(size_t size, enum pages pages);

/* Asks for huge pages on a mapped chunk. */
void smartcopy_heap_advise_huge(const struct chunk *chunk);

/* Enlarges a mapped chunk, whose memory may move, and asks for huge pages. Failure changes nothing.
 */
bool smartcopy_heap_remap(struct chunk *chunk, size_t size);

void smartcopy_heap_free(struct chunk *chunk);

#endif
