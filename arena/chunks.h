/* Where an arena's chunks come from, and how many it keeps. None of this changes errno. */
#ifndef ARENA_CHUNKS_H
#define ARENA_CHUNKS_H

#include "arena/state.h"

enum purpose { TO_SHARE, TO_KEEP, TO_GROW }; /* the last two hold one large block */

/* A chunk of about `wanted` bytes or, when memory is short, of at least `least`. Or NULL. */
struct chunk *smartcopy_chunk_get(smartcopy_arena *arena, size_t least, size_t wanted,
                                  enum purpose purpose);

/* A spare or cached chunk in which a large block can grow to half as much again as `size`. Or NULL.
 */
struct chunk *smartcopy_chunk_get_used(smartcopy_arena *arena, size_t size);

/* Gives a mapped chunk a size of about `least`, and no less. Its block may move with it. */
bool smartcopy_chunk_resize(smartcopy_arena *arena, struct chunk *chunk, size_t least);

/* Makes a spare of a chunk that is out of use. */
void smartcopy_chunk_put(struct state *state, struct chunk *chunk);
void smartcopy_chunk_free_spares(struct state *state);

/* Gives up the spares, and `list`, which is all the other chunks. The arena itself may lie in one,
 * and is not touched once any has gone. */
void smartcopy_chunk_release_all(struct state *state, struct chunk *list);

#endif
