/* Changing a block's size. A block stays where it is if it can. Otherwise a large one is remapped,
 * the last one slides within its chunk, and any other is copied. */
#include "arena/alloc.h"
#include "arena/rooms.h"

enum {
    /* A smaller block gets no room, whose record would be larger than the block. */
    WORTH_A_ROOM = 64,
    /* Below this size, the last block slides at each step, and so wastes no byte. */
    CHEAP_TO_SLIDE = 1024,
};

/* The block that a call was given. */
struct given {
    uintptr_t start;
    size_t size;
    struct room *room; /* or NULL */
};

/* Whether it is the last one cut, and newer than the fence. The top of an empty chunk may be where
 * a block in the caller's buffer begins. */
static bool is_last(const smartcopy_arena *arena, struct given block)
{
    const struct state *state = state_of(arena);
    return block.start == arena->top_ && block.start != state->span.top &&
           position_of(arena) > state->fence_position;
}

static bool is_new_room(const struct state *state, const struct room *room)
{
    return room && room->birth > state->fence_time;
}

/* The block's room if it is large and newer than the fence, or else NULL. */
static struct room *new_large_room(const struct state *state, struct given block)
{
    return block.room && block.room->large && is_new_room(state, block.room) ? block.room : NULL;
}

/* Takes the last block off the books, with its room. Its bytes are left for the caller to move. */
static void uncut(smartcopy_arena *arena, struct given block, uintptr_t end)
{
    struct state *state = state_of(arena);
    if (block.room)
        smartcopy_room_remove(state, block.room);
    set_top(arena, end, bytes_used(arena) - (end - red_zone(state) - block.start));
}

/* Of all that was cut for a block that is not large. */
static uintptr_t end_of(const struct state *state, struct given block)
{
    return (block.room ? (uintptr_t)(block.room + 1) : block.start + block.size) + red_zone(state);
}

/* Only the last block and a large one can be used again before a rewind. */
static void give_back(smartcopy_arena *arena, struct given block)
{
    struct state *state = state_of(arena);
    struct room *room = new_large_room(state, block);
    if (room) {
        set_used(arena, bytes_used(arena) - (room->span.top - large_start(chunk_of_large(room))));
        smartcopy_room_remove(state, room);
        smartcopy_chunk_put(state, chunk_of_large(room));
    } else if (is_last(arena, block)) {
        uncut(arena, block, end_of(state, block));
        set_access(state, block.start, (uintptr_t)arena->top_, ACCESS_NONE);
    }
}

/* A block that is older than the fence keeps all its bytes readable, for after the rewind. */
static uintptr_t stay(const smartcopy_arena *arena, struct given block, size_t size)
{
    const struct state *state = state_of(arena);
    const size_t open = block.room ? block.room->open : block.size;
    const bool may_close = is_new_room(state, block.room) || is_last(arena, block);
    const size_t now_open = may_close ? size : larger(size, open);
    set_access(state, block.start + open, block.start + now_open, ACCESS_UNDEFINED);
    set_access(state, block.start + now_open, block.start + open, ACCESS_NONE);
    if (block.room)
        block.room->open = now_open;
    return block.start;
}

static uintptr_t move_out(smartcopy_arena *arena, struct given block, size_t size, uintptr_t to)
{
    smartcopy_checked_copy((void *)to, (void *)block.start, smaller(block.size, size));
    give_back(arena, block);
    return to;
}

/* Pages move whole, so the block keeps its place within one. Returns its address, or 0. */
static uintptr_t remap_block(smartcopy_arena *arena, struct given block, size_t size)
{
    struct state *state = state_of(arena);
    struct chunk *chunk = chunk_of_large(block.room);
    const size_t offset = block.start - (uintptr_t)chunk->memory;
    stay(arena, block, smaller(block.size, size));
    if (!smartcopy_chunk_resize(arena, chunk, round_up(offset + size + RED_ZONE, LINE_BYTES)))
        return 0;
    block.start = (uintptr_t)chunk->memory + offset;
    set_access(state, span_of(chunk).bottom, block.start, ACCESS_NONE);
    set_access(state, block.start + block.room->open, span_of(chunk).top, ACCESS_NONE);
    set_used(arena, bytes_used(arena) - length_of(block.room->span) + size);
    smartcopy_room_move(state, block.room, (struct span){block.start, block.start + size});
    return stay(arena, block, size);
}

/* Resizes a new large block within its chunk, or with it. Returns its address, or 0. */
static uintptr_t resize_large(smartcopy_arena *arena, struct given block, size_t size, size_t align)
{
    const struct chunk *chunk = chunk_of_large(block.room);
    const bool grows = size > block.size;
    if (grows && size + RED_ZONE <= span_of(chunk).top - block.start) {
        set_used(arena, bytes_used(arena) - length_of(block.room->span) + size);
        block.room->span.top = block.start + size;
        return stay(arena, block, size);
    }
    if (!chunk->mapped || size < LARGE || align > PAGE_BYTES)
        return 0;
    /* A copy into pages that are in place is cheaper than faulting half as many again in. */
    struct chunk *used =
        grows && !block.room->sparse ? smartcopy_chunk_get_used(arena, size) : NULL;
    if (used)
        return move_out(arena, block, size, smartcopy_arena_take_chunk(arena, used, size, align));
    const uintptr_t to = remap_block(arena, block, size);
    return to || grows ? to : block.start;
}

/* Cuts the last block anew, from its own bytes and the free ones below. 0 if they are too few. */
static uintptr_t slide(smartcopy_arena *arena, struct given block, size_t kept, size_t size,
                       size_t align)
{
    const struct state *state = state_of(arena);
    const struct span space = {state->span.bottom, end_of(state, block)};
    const uintptr_t to = place(state, space, size, align);
    if (!to)
        return 0;
    uncut(arena, block, space.top);
    set_top(arena, to, bytes_used(arena) + bytes_taken(state, space, to, size));
    set_access(state, to, block.start, ACCESS_UNDEFINED);
    set_access(state, block.start + kept, to + size, ACCESS_UNDEFINED);
    smartcopy_checked_copy((void *)to, (void *)block.start, kept);
    set_access(state, block.start, to, ACCESS_NONE);
    set_access(state, to + size, space.top, ACCESS_NONE);
    return to;
}

/* Moves a block to where it has `size` bytes, and room for `capacity`. Or returns 0. */
static uintptr_t relocate(smartcopy_arena *arena, struct given block, size_t size, size_t capacity,
                          size_t align)
{
    struct state *state = state_of(arena);
    const bool roomy = capacity > size;
    const size_t room_offset = round_up(capacity + RED_ZONE, TOP_ALIGN);
    const size_t total = roomy ? room_offset + sizeof(struct room) : size;
    const size_t kept = smaller(block.size, size);
    if (roomy)
        align = larger(align, TOP_ALIGN);
    uintptr_t to = is_last(arena, block) ? slide(arena, block, kept, total, align) : 0;
    if (!to) {
        to = smartcopy_arena_take(arena, total, align, size > block.size ? TO_GROW : TO_KEEP);
        if (!to)
            return 0;
        move_out(arena, block, size, to);
    }

    struct room *room = smartcopy_room_find(state, to); /* a large block comes with one */
    if (roomy && !room) {
        room = (struct room *)(to + room_offset);
        smartcopy_room_add(state, room, (struct span){to, to + capacity}, false);
    }
    set_access(state, to + kept, to + size, ACCESS_UNDEFINED);
    if (room) {
        set_access(state, to + size, room->large ? room->span.top : (uintptr_t)room, ACCESS_NONE);
        room->open = size;
    }
    return to;
}

/* Steps of a half or more are linear in total by themselves. */
static bool needs_room(const smartcopy_arena *arena, struct given block, size_t size, size_t align)
{
    const bool slides_for_free =
        is_last(arena, block) && size < CHEAP_TO_SLIDE && size % align == 0;
    return size > block.size && size - block.size < block.size / 2 && block.size >= WORTH_A_ROOM &&
           !slides_for_free;
}

/* So much is given back that it pays for the move. */
static bool shrinks_away(const smartcopy_arena *arena, struct given block, size_t size)
{
    if (is_last(arena, block))
        return size <= block.size / 2 ||
               (size < block.size && size < CHEAP_TO_SLIDE && !block.room);
    return size <= block.size / 2 && new_large_room(state_of(arena), block);
}

static uintptr_t resize_block(smartcopy_arena *arena, struct given block, size_t size, size_t align)
{
    const bool aligned = !padding_to(block.start, align);
    const bool fits = aligned && size <= (block.room ? length_of(block.room->span) : block.size);
    if (fits && !shrinks_away(arena, block, size))
        return stay(arena, block, size);

    uintptr_t to = 0;
    if (aligned && new_large_room(state_of(arena), block))
        to = resize_large(arena, block, size, align);
    /* When memory is short, less room will do. */
    size_t surplus = needs_room(arena, block, size, align) ? 2 * block.size - size : 0;
    for (; !to && surplus >= WORTH_A_ROOM / 2; surplus /= 2)
        to = relocate(arena, block, size, size + surplus, align);
    if (!to)
        to = relocate(arena, block, size, size, align);
    return !to && fits ? stay(arena, block, size) : to;
}

void *smartcopy_arena_try_realloc(smartcopy_arena *arena, void *block, size_t old_size,
                                  size_t new_size, size_t align)
{
    if (!is_valid_request(new_size, align))
        return NULL;
    uintptr_t result = align; /* for size 0: aligned, not NULL, and never read */
    if (block && old_size) {
        const struct given old = {(uintptr_t)block, old_size,
                                  smartcopy_room_find(state_of(arena), (uintptr_t)block)};
        if (new_size)
            result = resize_block(arena, old, new_size, align);
        else
            give_back(arena, old);
    } else if (new_size) {
        result = smartcopy_arena_take(arena, new_size, align, TO_KEEP);
    }
    note_peak(arena);
    return (void *)result;
}

void *smartcopy_arena_realloc(smartcopy_arena *arena, void *block, size_t old_size, size_t new_size,
                              size_t align)
{
    void *result;
    do
        result = smartcopy_arena_try_realloc(arena, block, old_size, new_size, align);
    while (!result && smartcopy_arena_try_again(arena, new_size, align));
    return result;
}
