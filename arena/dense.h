/* What the rest of the library may tell an arena about a block. */
#ifndef ARENA_DENSE_H
#define ARENA_DENSE_H

#include <smartcopy/arena.h>

/* Says that all of a new block is about to be written. If the block has a mapping of the arena's
 * own to itself, that asks for huge pages. Leaves errno as it was. */
void smartcopy_arena_expect_dense(smartcopy_arena *arena, const void *block, size_t size);

#endif
