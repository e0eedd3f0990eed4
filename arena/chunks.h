/* Which chunk serves a request, and where chunks go when their blocks are freed. */
#ifndef ARENA_CHUNKS_H
#define ARENA_CHUNKS_H

#include "arena/state.h"

/* Puts a chunk with a place for the block at the head of in_use, or returns NULL. */
struct chunk *smartcopy_chunk_acquire(struct state *state, size_t size, size_t align,
                                      enum purpose purpose);

/* The solo chunk of that block, unless a mark has been made since. Or NULL. */
struct chunk *smartcopy_chunk_find_solo(const struct state *state, uintptr_t block, size_t size);

/* Has a solo chunk hold `least` bytes, and keeps its first `kept`. Its memory may move. */
bool smartcopy_chunk_enlarge(struct state *state, struct chunk *chunk, size_t kept, size_t least);

/* Moves the head of in_use to the spares, and resumes the chunk it interrupted. */
void smartcopy_chunk_retire(struct state *state);

/* An empty arena may have kept a chunk ready. Makes it a spare like any other. */
void smartcopy_chunk_retire_idle(smartcopy_arena *arena);

/* Gives up every chunk. The arena itself may lie in one, and is not touched once any has gone. */
void smartcopy_chunk_release_all(struct state *state);

#endif
