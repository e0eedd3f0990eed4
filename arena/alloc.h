/* Finding a place for a block. Only try_again changes errno or calls the handler. */
#ifndef ARENA_ALLOC_H
#define ARENA_ALLOC_H

#include "arena/chunks.h"

/* Where a large block starts in its page. At 0, a copy from it to a large block of malloc's, which
 * starts at 16, would fall off the cliff in a memcpy that uses `rep movsb`. */
enum { LARGE_OFFSET = 2 * LINE_BYTES };

_Static_assert(sizeof(struct room) <= LARGE_OFFSET, "a room must fit below its large block");

/* A block for a valid request that is not empty, or 0. */
uintptr_t smartcopy_arena_take(smartcopy_arena *arena, size_t size, size_t align,
                               enum purpose purpose);

/* The same, as the large block of a chunk that has the bytes for it. */
uintptr_t smartcopy_arena_take_chunk(smartcopy_arena *arena, struct chunk *chunk, size_t size,
                                     size_t align);

/* smartcopy_arena_realloc, or NULL. */
void *smartcopy_arena_try_realloc(smartcopy_arena *arena, void *block, size_t old_size,
                                  size_t new_size, size_t align);

/* For a request that has failed: whether the handler wants it tried again. If not, sets errno. */
bool smartcopy_arena_try_again(smartcopy_arena *arena, size_t size, size_t align);

/* Makes the newest chunk a spare. The caller sets `top_` in the one before. */
void smartcopy_arena_leave_chunk(struct state *state);

static inline bool is_valid_request(size_t size, size_t align)
{
    return is_power_of_two(align) && (!size || (size | align) <= MAX_REQUEST);
}

/* Where a block would go in `space`, which is part of the newest chunk; or 0. */
static inline uintptr_t place(const struct state *state, struct span space, size_t size,
                              size_t align)
{
    if (size + red_zone(state) > length_of(space))
        return 0;
    const uintptr_t block = round_down(space.top - red_zone(state) - size,
                                       state->poisons ? larger(align, POISON_GRAIN) : align);
    return block >= space.bottom ? block : 0;
}

/* All from here to the top of a large block's room counts as used. */
static inline uintptr_t large_start(const struct chunk *chunk)
{
    return round_up(span_of(chunk).bottom + LARGE_OFFSET, LINE_BYTES);
}

/* What a block there counts as used. Red zones do not count, nor the padding that they bring. */
static inline size_t bytes_taken(const struct state *state, struct span space, uintptr_t block,
                                 size_t size)
{
    return state->poisons ? size : space.top - block;
}

#endif
