/* Changing a block's size. The arena grows downward, so the last block grows by sliding down. A
 * large block that has a mapping to itself grows by remapping. Any other grows into a copy.
 *
 * A block that grows by small steps would move every byte each time, so it is given half as much
 * again to grow into. The arena remembers that room for the block that it resized last, until the
 * next mark; rooms.h remembers it for the others. */
#include "arena/chunks.h"
#include "arena/poison.h"
#include "arena/rooms.h"

enum {
    /* From this size, a block that grows twice running gets room. */
    COSTLY_TO_MOVE = 1024,
    /* From this size, one that has to be copied may get room and a note of it. */
    WORTH_A_NOTE = 64,
    /* In an arena with no budget, one such copy in this many gets them on trial. */
    TRIAL_ODDS = 16,
};

struct resize {
    uintptr_t block;
    size_t old_size, new_size, align;
    size_t wanted; /* new_size, or more if that can be had */
    uintptr_t end; /* of the bytes that the block may fill where it is */
};

/* The top of an empty chunk may be where a block in the caller's buffer begins. A block with a note
 * keeps its address for as long as the note stands. */
static bool is_last(const smartcopy_arena *arena, uintptr_t block)
{
    struct state *state = state_of(arena);
    return block == arena->top_ && block != state->fence && block != current_span(state).top &&
           !(state->rooms && smartcopy_room_find(state, block));
}

static void count_resize(smartcopy_arena *arena, uintptr_t top, const struct resize *resize)
{
    set_position(arena, top, bytes_used(arena) - resize->old_size + resize->new_size);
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
    count_resize(arena, to, resize);
    return settle(state, resize, (struct span){to, resize->end});
}

/* NULL unless the block has a mapping to itself, which can grow. Pages move whole, so the block
 * keeps its place within one. */
static void *grow_mapping(smartcopy_arena *arena, const struct resize *resize)
{
    struct state *state = state_of(arena);
    struct chunk *chunk = smartcopy_chunk_find_solo(state, resize->block, resize->old_size);
    if (!chunk || resize->align > PAGE_BYTES || resize->block % resize->align ||
        resize->new_size > MAX_REQUEST)
        return NULL;
    const size_t offset = resize->block - (uintptr_t)chunk->memory;
    if (!smartcopy_chunk_enlarge(state, chunk, offset + resize->old_size,
                                 offset + resize->new_size))
        return NULL;
    struct room *room = smartcopy_room_find(state, resize->block);
    if (room)
        room->span = (struct span){0, 0};
    count_resize(arena, (uintptr_t)arena->top_, resize);
    const struct span span = span_of(chunk);
    return settle(state, resize, (struct span){span.bottom + offset, span.top});
}

/* A block of *capacity bytes or, when memory is short, of fewer but at least `size`. */
static void *alloc_roomy(smartcopy_arena *arena, size_t size, size_t *capacity, size_t align)
{
    void *block = NULL;
    for (; *capacity > size; *capacity = size + (*capacity - size) / 2)
        if ((block = smartcopy_arena_try_alloc(arena, *capacity, align, TO_GROW)))
            return block;
    if (state_of(arena)->own_heap)
        block = smartcopy_arena_try_alloc(arena, size, align, TO_GROW);
    return block ? block : smartcopy_arena_alloc(arena, size, align);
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
        count_resize(arena, (uintptr_t)arena->top_, &resize);
        return settle(state, &resize, (struct span){start, resize.end});
    }
    void *moved = last ? slide(arena, &resize) : grow_mapping(arena, &resize);
    return moved ? moved : relocate(arena, &resize);
}

/* Whether the block could stay in its noted room. While a newer mark is open it must not, since the
 * caller may write to the grown block and still count on the old one after the rewind. The block
 * then forfeits the room, or each of its copies would get one that it cannot use. */
static bool resize_in_room(smartcopy_arena *arena, struct room *room, size_t old_size,
                           size_t new_size, size_t align)
{
    const struct state *state = state_of(arena);
    const uintptr_t block = room->span.bottom;
    if (room->open_marks != state->open_marks)
        room->size = 0;
    if (room->size != old_size || block % align || new_size > room->span.top - block)
        return false;
    room->size = new_size;
    if (new_size > old_size) { /* a mark may have counted the bytes that a smaller one gives up */
        set_position(arena, (uintptr_t)arena->top_, bytes_used(arena) + new_size - old_size);
        set_access(state, block + old_size, block + new_size, ACCESS_UNDEFINED);
    }
    return true;
}

/* Room is wasted on a block that grows only once or twice, and nothing tells which block will go
 * on. So it is given when old copies make up three quarters of the arena, which keeps the total
 * linear. That is late in a large arena, so one with no budget also tries a block now and then. */
static bool room_is_due(const smartcopy_arena *arena)
{
    const struct state *state = state_of(arena);
    const size_t used = bytes_used(arena);
    const bool budgeted = state->allocate || state->limit || state->no_heap;
    return state->abandoned > used / 4 * 3 ||
           (!budgeted && scramble(used) < UINT64_MAX / TRIAL_ODDS);
}

/* Grows a block by less than half. `room` is the one that it could not stay in, or NULL. */
static void *creep(smartcopy_arena *arena, void *block, const struct room *room, size_t old_size,
                   size_t new_size, size_t align)
{
    struct state *state = state_of(arena);
    const uintptr_t start = (uintptr_t)block;
    const size_t roomy = old_size + old_size / 2;
    const bool again = start == state->resized.bottom;
    if (again && old_size >= COSTLY_TO_MOVE)
        return resize_block(arena, block, old_size, new_size, roomy, align);

    const bool wasteful = old_size >= WORTH_A_NOTE && !is_last(arena, start) &&
                          !(again && new_size <= state->resized.top - start);
    if (!wasteful)
        return resize_block(arena, block, old_size, new_size, new_size, align);

    const bool due = room ? room->size == old_size : room_is_due(arena);
    /* A room that went unused shows that more would not help. */
    state->abandoned = room && !due ? 0 : state->abandoned + old_size;
    if (!due)
        return resize_block(arena, block, old_size, new_size, new_size, align);
    block = resize_block(arena, block, old_size, new_size, roomy, align);
    if (block && smartcopy_room_add(arena, state->resized, new_size))
        state->resized.bottom = 0;
    return block;
}

void smartcopy_arena_free_block(smartcopy_arena *arena, void *block, size_t size)
{
    struct state *state = state_of(arena);
    const uintptr_t start = (uintptr_t)block;
    const bool again = start == state->resized.bottom, last = is_last(arena, start);
    if (!again && !last)
        return; /* perhaps older than a mark */
    const uintptr_t end = again ? state->resized.top : start + size;
    if (again)
        state->resized.bottom = 0;
    set_position(arena, last ? end : (uintptr_t)arena->top_, bytes_used(arena) - size);
    set_access(state, start, end, ACCESS_NONE);
}

void *smartcopy_arena_realloc(smartcopy_arena *arena, void *block, size_t old_size, size_t new_size,
                              size_t align)
{
    if (!block || !old_size || !is_power_of_two(align))
        return smartcopy_arena_alloc(arena, new_size, align);
    if (new_size == 0) {
        smartcopy_arena_free_block(arena, block, old_size);
        return smartcopy_arena_alloc(arena, 0, align);
    }
    struct state *state = state_of(arena);
    struct room *room = state->rooms ? smartcopy_room_find(state, (uintptr_t)block) : NULL;
    if (room && resize_in_room(arena, room, old_size, new_size, align))
        return block;
    if (new_size > old_size && new_size - old_size < old_size / 2)
        return creep(arena, block, room, old_size, new_size, align);
    return resize_block(arena, block, old_size, new_size, new_size, align);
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
