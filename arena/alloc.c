/* Setting an arena up, and the allocations that the inline path leaves to us. */
#include "arena/alloc.h"

#include "arena/heap.h"
#include "arena/rooms.h"

#include <errno.h>

enum {
    /* What a chunk needs beside a block that is aligned to a line or less: the header at any
     * address, the rounding of both ends, the block's alignment, and a red zone. */
    OVERHEAD =
        sizeof(struct chunk) + _Alignof(struct chunk) + BOTTOM_ALIGN + 2 * LINE_BYTES + RED_ZONE,
    /* The unused end of a chunk is at most this fraction of it, and a chunk beyond MAX_CHUNK at
     * most this fraction of the arena. */
    WASTE_DIVISOR = 8,
};

/* SMARTCOPY_ARENA_INIT could not ask. */
static void look_for_tools(struct state *state)
{
    const bool checked = smartcopy_heap_checked();
    state->cached = !state->allocate && !checked;
    state->poisons = checked && smartcopy_poison_enabled();
    state->ready = true;
}

static bool options_valid(const smartcopy_arena_options *options)
{
    size_t unknown = options->flags & ~(size_t)SMARTCOPY_ARENA_NO_HEAP;
    for (size_t i = 0; i < sizeof options->reserved_ / sizeof options->reserved_[0]; i++)
        unknown |= options->reserved_[i];
    return !unknown && (options->buffer || !options->buffer_size) &&
           (options->allocate || !options->release) &&
           (options->buffer_size | options->first_chunk) <= MAX_REQUEST &&
           (!options->max_chunk || options->first_chunk <= options->max_chunk);
}

static struct span usable_part(void *buffer, size_t size)
{
    const struct span span = {round_up((uintptr_t)buffer, BOTTOM_ALIGN), (uintptr_t)buffer + size};
    return span.bottom < span.top ? span : (struct span){0, 0};
}

int smartcopy_arena_init(smartcopy_arena *arena, const smartcopy_arena_options *options)
{
    smartcopy_checked_fill(arena, 0, sizeof *arena);
    if (!options)
        return 0;
    if (!options_valid(options)) {
        errno = EINVAL;
        return -1;
    }
    struct state *state = state_of(arena);
    state->span = state->buffer = usable_part(options->buffer, options->buffer_size);
    state->first_chunk = options->first_chunk;
    state->max_chunk = options->max_chunk;
    state->limit =
        options->flags & SMARTCOPY_ARENA_NO_HEAP ? 1 /* no chunk fits */ : options->limit;
    state->allocate = options->allocate;
    state->release = options->release;
    state->out_of_memory = options->out_of_memory;
    state->context = options->context;
    look_for_tools(state);
    set_access(state, state->buffer.bottom, state->buffer.top, ACCESS_NONE);
    set_top(arena, state->buffer.top, 0);
    return 0;
}

static size_t usual_max_chunk(const struct state *state)
{
    return state->max_chunk ? state->max_chunk : larger(state->first_chunk, MAX_CHUNK);
}

/* It depends on the stack alone, so a round that is repeated finds each chunk among the spares.
 * Left to itself, a vast arena goes on to huge pages, and to few mappings. */
static size_t next_chunk_size(const struct state *state)
{
    const size_t first = state->first_chunk ? state->first_chunk : FIRST_CHUNK;
    const size_t filled = state->base + length_of(state->span), doublings = state->chunk_count;
    size_t most = usual_max_chunk(state);
    if (!state->max_chunk && !state->limit && !state->allocate)
        most = larger(most, leading_bit(filled / WASTE_DIVISOR | 1));
    if (state->chunks) /* its source may have refused more */
        most = smaller(most, 2 * state->chunks->size);
    return doublings < 8 * sizeof first && first <= most >> doublings ? first << doublings : most;
}

void smartcopy_arena_leave_chunk(struct state *state)
{
    smartcopy_chunk_put(state, pop_chunk(&state->chunks));
    state->chunk_count--;
    state->span = state->chunks ? span_of(state->chunks) : state->buffer;
    state->base -= length_of(state->span);
}

/* The top of an empty chunk and the bottom of the one before are the same position. */
static void leave_chunk_if_empty(smartcopy_arena *arena)
{
    struct state *state = state_of(arena);
    if (state->chunks && arena->top_ == state->span.top) {
        smartcopy_arena_leave_chunk(state);
        set_top(arena, state->span.bottom, bytes_used(arena));
    }
}

/* A size, with what an alignment may cost beyond OVERHEAD. */
static size_t padded_size(size_t size, size_t align)
{
    return size + (align > LINE_BYTES ? align : 0);
}

static bool enter_chunk(smartcopy_arena *arena, size_t size)
{
    struct state *state = state_of(arena);
    leave_chunk_if_empty(arena);
    const size_t least = size + OVERHEAD, usual = next_chunk_size(state);
    struct chunk *chunk = smartcopy_chunk_get(
        arena, least, least <= usual ? usual : round_to_class(size) + OVERHEAD, TO_SHARE);
    if (!chunk)
        return false;
    if (chunk->mapped)
        smartcopy_heap_advise(chunk, chunk->size >= HUGE_PAGE_BYTES ? HUGE_PAGES : SMALL_PAGES);
    push_chunk(&state->chunks, chunk);
    state->chunk_count++;
    state->base += length_of(state->span);
    state->span = span_of(chunk);
    set_top(arena, state->span.top, bytes_used(arena));
    return true;
}

/* The room takes in all that the alignment could have cost, so that `used` accounts for the chunk.
 */
uintptr_t smartcopy_arena_take_chunk(smartcopy_arena *arena, struct chunk *chunk, size_t size,
                                     size_t align)
{
    struct state *state = state_of(arena);
    struct room *room = &((struct large *)chunk)->room;
    const uintptr_t start = large_start(chunk), block = round_up(start, align);
    set_access(state, (uintptr_t)room, (uintptr_t)(room + 1), ACCESS_UNDEFINED);
    smartcopy_room_add(state, room, (struct span){block, start + padded_size(size, align)}, true);
    room->open = size;
    set_used(arena, bytes_used(arena) + padded_size(size, align));
    set_access(state, block, block + size, ACCESS_UNDEFINED);
    return block;
}

static uintptr_t take_large(smartcopy_arena *arena, size_t size, size_t align, enum purpose purpose)
{
    if (state_of(arena)->limit) /* which may need its bytes */
        leave_chunk_if_empty(arena);
    const size_t padded = padded_size(size, align), extra = LARGE_OFFSET + OVERHEAD;
    struct chunk *chunk =
        smartcopy_chunk_get(arena, padded + extra, round_to_class(padded) + extra, purpose);
    return chunk ? smartcopy_arena_take_chunk(arena, chunk, size, align) : 0;
}

static struct span free_space(const smartcopy_arena *arena)
{
    return (struct span){state_of(arena)->span.bottom, (uintptr_t)arena->top_};
}

uintptr_t smartcopy_arena_take(smartcopy_arena *arena, size_t size, size_t align,
                               enum purpose purpose)
{
    struct state *state = state_of(arena);
    if (!state->ready)
        look_for_tools(state);
    uintptr_t block = place(state, free_space(arena), size, align);
    if (!block) {
        const size_t padded = padded_size(size, align);
        if (padded >= larger(LARGE, usual_max_chunk(state) / WASTE_DIVISOR))
            return take_large(arena, size, align, purpose);
        if (!enter_chunk(arena, padded))
            return 0;
        block = place(state, free_space(arena), size, align);
    }
    set_top(arena, block, bytes_used(arena) + bytes_taken(state, free_space(arena), block, size));
    set_access(state, block, block + size, ACCESS_UNDEFINED);
    return block;
}

bool smartcopy_arena_try_again(smartcopy_arena *arena, size_t size, size_t align)
{
    const struct state *state = state_of(arena);
    smartcopy_poison_clear_arguments();
    if (is_power_of_two(align) && state->out_of_memory &&
        state->out_of_memory(state->context, arena, size) && is_valid_request(size, align))
        return true;
    errno = is_power_of_two(align) ? ENOMEM : EINVAL;
    return false;
}

void *smartcopy_arena_alloc_slow_(smartcopy_arena *arena, size_t size, size_t align)
{
    uintptr_t block = 0;
    do {
        if (is_valid_request(size, align)) /* size 0 is aligned, not NULL, and never read */
            block = size ? smartcopy_arena_take(arena, size, align, TO_KEEP) : align;
    } while (!block && smartcopy_arena_try_again(arena, size, align));

    /* The inline path counts on the chunk being padded as if the block had come from it. */
    const size_t padding = block ? (uintptr_t)arena->top_ & (smaller(align, TOP_ALIGN) - 1) : 0;
    if (padding)
        set_top(arena, (uintptr_t)arena->top_ - padding,
                bytes_used(arena) + (state_of(arena)->poisons ? 0 : padding));
    note_peak(arena);
    return (void *)block;
}

/* Only a mapping can be cleared without touching it. The caller's buffer still comes first. */
static bool clears_by_mapping(const smartcopy_arena *arena, size_t size, size_t align)
{
    const struct state *state = state_of(arena);
    return !state->allocate && (state->chunks || !place(state, free_space(arena), size, align));
}

void *smartcopy_arena_calloc_large_(smartcopy_arena *arena, size_t size, size_t align)
{
    if (!is_valid_request(size, align))
        return smartcopy_arena_alloc_slow_(arena, size, align); /* which refuses it */
    struct state *state = state_of(arena);
    if (!state->ready)
        look_for_tools(state);
    void *block = NULL;
    if (clears_by_mapping(arena, size, align))
        block = (void *)take_large(arena, size, align, TO_KEEP);
    note_peak(arena);
    if (!block) {
        block = smartcopy_arena_alloc_slow_(arena, size, align);
    } else {
        state->rooms->sparse = true;
        if (smartcopy_heap_clear(chunk_of_large(state->rooms)))
            return block;
    }
    return block ? smartcopy_checked_fill(block, 0, size) : NULL;
}

void smartcopy_arena_expect_dense(smartcopy_arena *arena, const void *block, size_t size)
{
    struct room *room = smartcopy_room_find(state_of(arena), (uintptr_t)block);
    if (room && room->large && size >= HUGE_PAGE_BYTES)
        smartcopy_heap_advise(chunk_of_large(room), HUGE_PAGES);
}

bool smartcopy_arena_has_handler(const smartcopy_arena *arena)
{
    return state_of(arena)->out_of_memory;
}

void smartcopy_arena_trim(smartcopy_arena *arena)
{
    leave_chunk_if_empty(arena);
    smartcopy_chunk_free_spares(state_of(arena));
    state_of(arena)->peak_used = bytes_used(arena);
}

size_t smartcopy_arena_bytes_held(const smartcopy_arena *arena)
{
    return state_of(arena)->held;
}

size_t smartcopy_arena_bytes_used(const smartcopy_arena *arena)
{
    return bytes_used(arena);
}
