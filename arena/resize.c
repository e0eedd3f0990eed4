/* Changing a block's size. The arena grows downward, so the last block grows by sliding down. */
#include "arena/poison.h"

/* A block of this size that grows twice running gets room to spare above it. Without that, growing
 * by a byte at a time would move every byte each time. */
enum { COSTLY_TO_MOVE = 1024 };

struct resize {
    uintptr_t block;
    size_t old_size, new_size, align;
    size_t wanted; /* new_size, or more if that can be had */
    uintptr_t end; /* of the bytes that the block may fill where it is */
};

/* The top of an empty chunk may be where a block in the caller's buffer begins. */
static bool is_last(const smartcopy_arena *arena, uintptr_t block)
{
    const struct state *state = state_of(arena);
    return block == arena->top_ && block != state->fence && block != current_span(state).top;
}

/* Records that the block now lies at the bottom of `span`, and shows only its bytes. */
static void *settle(struct state *state, const struct resize *resize, struct span span)
{
    const uintptr_t end = span.bottom + resize->new_size;
    set_access(state, span.bottom + resize->old_size, end, ACCESS_UNDEFINED);
    set_access(state, end, span.top + red_zone(state), ACCESS_NONE);
    state->resized = span;
    return (void *)span.bottom;
}

/* Moves the last block within its own space and the free space below. NULL if that is too small. */
static void *slide(smartcopy_arena *arena, const struct resize *resize)
{
    struct state *state = state_of(arena);
    const struct span room = {free_span(arena).bottom, resize->end};
    const size_t align = poisonable_align(state, resize->align);
    if (!place(room, resize->new_size, align))
        return NULL;
    const uintptr_t from = resize->block;
    uintptr_t to = place(room, resize->wanted, align);
    if (!to)
        to = round_up(room.bottom, align);

    const size_t kept = smaller(resize->old_size, resize->new_size);
    set_access(state, to, from, ACCESS_UNDEFINED);
    set_access(state, from + resize->old_size, resize->end, ACCESS_UNDEFINED);
    (smartcopy_memmove)((void *)to, (void *)from, kept);
    set_access(state, from, to, ACCESS_NONE);
    set_position(arena, to, bytes_used(arena) - resize->old_size + resize->new_size);
    return settle(state, resize, (struct span){to, resize->end});
}

/* A block of *capacity bytes or, when memory is short, of fewer but at least `size`. */
static void *alloc_roomy(smartcopy_arena *arena, size_t size, size_t *capacity, size_t align)
{
    for (; *capacity > size; *capacity = size + (*capacity - size) / 2) {
        void *block = smartcopy_arena_try_alloc(arena, *capacity, align);
        if (block)
            return block;
    }
    return smartcopy_arena_alloc(arena, size, align);
}

static void *relocate(smartcopy_arena *arena, const struct resize *resize)
{
    struct state *state = state_of(arena);
    size_t capacity = resize->wanted;
    void *block = alloc_roomy(arena, resize->new_size, &capacity, resize->align);
    if (!block)
        return NULL;
    checked_copy(state, block, (void *)resize->block, smaller(resize->old_size, resize->new_size));

    uintptr_t top = (uintptr_t)arena->top_;
    size_t used = bytes_used(arena) - (capacity - resize->new_size);
    /* The old block is still the last if the new one has a chunk of its own. */
    if (resize->old_size && is_last(arena, resize->block)) {
        set_access(state, top, resize->end, ACCESS_NONE);
        top = resize->end + red_zone(state);
        used -= resize->old_size;
    }
    set_position(arena, top, used);
    return settle(state, resize, (struct span){(uintptr_t)block, (uintptr_t)block + capacity});
}

static void *resize_block(smartcopy_arena *arena, void *block, size_t old_size, size_t new_size,
                          size_t wanted, size_t align)
{
    struct state *state = state_of(arena);
    const uintptr_t start = (uintptr_t)block;
    const bool again = old_size && start == state->resized.bottom;
    const bool last = old_size && is_last(arena, start);
    const struct resize resize = {start, old_size, new_size,
                                  align, wanted,   again ? state->resized.top : start + old_size};
    const bool can_stay = start % align == 0 && new_size <= resize.end - start;
    const bool worth_shrinking = last && new_size <= old_size / 2;
    if (can_stay && !worth_shrinking) {
        if (!again && !last)
            return block; /* perhaps older than a mark, so all of it must stay readable */
        set_position(arena, (uintptr_t)arena->top_, bytes_used(arena) - old_size + new_size);
        return settle(state, &resize, (struct span){start, resize.end});
    }
    void *slid = last ? slide(arena, &resize) : NULL;
    return slid ? slid : relocate(arena, &resize);
}

void *smartcopy_arena_realloc(smartcopy_arena *arena, void *block, size_t old_size, size_t new_size,
                              size_t align)
{
    if (!block || !old_size || !is_power_of_two(align))
        return smartcopy_arena_alloc(arena, new_size, align);
    if (new_size == 0) {
        resize_block(arena, block, old_size, 0, 0, 1);
        state_of(arena)->resized.bottom = 0; /* its neighbour may have the same address now */
        return smartcopy_arena_alloc(arena, 0, align);
    }
    const bool creeping = (uintptr_t)block == state_of(arena)->resized.bottom &&
                          new_size > old_size && old_size >= COSTLY_TO_MOVE;
    const size_t wanted = larger(new_size, creeping ? old_size + old_size / 2 : 0);
    return resize_block(arena, block, old_size, new_size, wanted, align);
}

void *smartcopy_arena_grow(smartcopy_arena *arena, void *block, size_t *size, size_t least,
                           size_t wanted, size_t align)
{
    if (!is_power_of_two(align))
        return smartcopy_arena_alloc(arena, least, align);
    block = resize_block(arena, block, *size, least, wanted, align);
    if (!block)
        return NULL;
    *size = smaller(state_of(arena)->resized.top - (uintptr_t)block, wanted);
    return resize_block(arena, block, least, *size, *size, align);
}
