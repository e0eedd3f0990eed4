/* What the rest of the library may ask of an arena, beside the public interface. */
#ifndef ARENA_INTERNAL_H
#define ARENA_INTERNAL_H

#include <smartcopy/arena.h>
#include <stdbool.h>

/* Whether it has an out_of_memory handler, which need not return. */
bool smartcopy_arena_has_handler(const smartcopy_arena *arena);

/* Says that all of a new block is about to be written. If the block has a mapping to itself, that
 * asks for huge pages. Leaves errno as it was. */
void smartcopy_arena_expect_dense(smartcopy_arena *arena, const void *block, size_t size);

#endif
