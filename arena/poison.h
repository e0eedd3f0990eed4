/* Shows each block to memcheck and ASan. The inline path knows nothing of this: an arena that
 * poisons keeps its bottom at its top, and so every allocation comes out of line. */
#ifndef ARENA_POISON_H
#define ARENA_POISON_H

#include "arena/state.h"
#include "base/poison.h"

static inline void set_access(const struct state *state, uintptr_t from, uintptr_t to,
                              enum access access)
{
    if (state->poisons && from < to)
        smartcopy_poison_set(from, to, access);
}

/* Returns dst. */
static inline void *checked_copy(const struct state *state, void *dst, const void *src, size_t size)
{
    if (state->poisons)
        smartcopy_poison_check(dst, src, size);
    return (smartcopy_memcpy)(dst, src, size);
}

static inline size_t red_zone(const struct state *state)
{
    return state->poisons ? RED_ZONE : 0;
}

static inline size_t poisonable_align(const struct state *state, size_t align)
{
    return state->poisons ? larger(align, POISON_GRAIN) : align;
}

#endif
