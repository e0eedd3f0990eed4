/* Where chunks come from and where they go.
 *
 * A request takes the oldest spare chunk that fits it, and a new chunk is the youngest of all. So a
 * sequence of calls that is repeated picks the same chunks again, and needs no new one. */
#include "arena/poison.h"
#include "arena/spares.h"

#include <errno.h>
#include <stdlib.h>

enum {
    /* The most that is left unused at the end of a chunk is this fraction of it. */
    WASTE_DIVISOR = 8,
    /* The header, at any address that a backing allocator may return. */
    OVERHEAD = sizeof(struct chunk) + _Alignof(struct chunk) + BOTTOM_ALIGN + LINE_BYTES,
};

static struct chunk *take_spare(struct state *state, size_t size, size_t align)
{
    struct chunk *chunk = smartcopy_spares_take(&state->spare, size, align);
    if (chunk)
        state->spare_bytes -= chunk->size;
    return chunk;
}

static void release_spare(struct state *state)
{
    const struct chunk *chunk = take_spare(state, 0, 1);
    void *memory = chunk->memory;
    const size_t size = chunk->size;
    state->held -= size;
    set_access(state, (uintptr_t)memory, (uintptr_t)memory + size, ACCESS_UNDEFINED);
    if (!state->allocate)
        free(memory);
    else if (state->release)
        state->release(state->context, memory, size);
}

/* How large a new chunk may be, or 0. Gives up spare chunks if that makes room for `least`. */
static size_t allowance(struct state *state, size_t least)
{
    const size_t limit = state->limit ? state->limit : SIZE_MAX;
    if (state->no_heap || least > limit - (state->held - state->spare_bytes))
        return 0;
    while (least > limit - state->held)
        release_spare(state);
    return limit - state->held;
}

/* Asks for `size` bytes, then for half as many each time, down to `least`. */
static struct chunk *allocate_chunk(struct state *state, size_t size, size_t least)
{
    const int saved_errno = errno;
    void *memory;
    while (!(memory = state->allocate ? state->allocate(state->context, size) : malloc(size)) &&
           size > least)
        size = larger(size / 2, least);
    errno = saved_errno;
    if (!memory)
        return NULL;

    struct chunk *chunk = (struct chunk *)round_up((uintptr_t)memory, _Alignof(struct chunk));
    *chunk = (struct chunk){.memory = memory, .size = size, .birth = ++state->births};
    state->held += size;
    set_access(state, (uintptr_t)(chunk + 1), (uintptr_t)memory + size, ACCESS_NONE);
    return chunk;
}

/* Sizes come in steps, or ever larger requests would each leave a useless spare chunk behind. */
static size_t size_class(size_t size)
{
    size_t step = BOTTOM_ALIGN;
    while (step * 2 * WASTE_DIVISOR < size)
        step *= 2;
    return round_up(size, step);
}

/* Doubling makes each chunk the sum of those before it and of the first. The same sum takes the
 * size down again when chunks have been given back. */
static size_t regular_size(const struct state *state)
{
    const size_t first = state->first_chunk ? state->first_chunk : FIRST_CHUNK;
    return state->next_chunk ? smaller(state->next_chunk, first + state->held) : first;
}

static struct chunk *new_chunk(struct state *state, size_t size, size_t align)
{
    const size_t cap = state->max_chunk ? state->max_chunk : MAX_CHUNK;
    const size_t regular = smaller(regular_size(state), cap);
    const size_t extra = align - 1 + OVERHEAD, least = size + extra;
    const size_t allowed = allowance(state, least);
    if (!allowed)
        return NULL;

    const bool big = size + align > cap / WASTE_DIVISOR;
    const bool alone = big || least > regular;
    const size_t guard = red_zone(state);
    const size_t wanted = alone ? size_class(size - guard) + guard + extra : regular;
    struct chunk *chunk = allocate_chunk(state, smaller(wanted, allowed), least);
    if (chunk && !big)
        state->next_chunk = 2 * smaller(chunk->size, regular);
    return chunk;
}

struct chunk *smartcopy_chunk_acquire(struct state *state, size_t size, size_t align)
{
    struct chunk *chunk = take_spare(state, size, align);
    if (!chunk && !(chunk = new_chunk(state, size, align)))
        return NULL;
    chunk->next = state->in_use;
    chunk->interrupted = state->current;
    state->in_use = chunk;
    state->chunk_count++;
    return chunk;
}

void smartcopy_chunk_retire(struct state *state)
{
    struct chunk *chunk = state->in_use;
    state->in_use = chunk->next;
    state->current = chunk->interrupted;
    state->chunk_count--;
    state->spare = smartcopy_spares_add(state->spare, chunk);
    state->spare_bytes += chunk->size;

    const struct span span = span_of(chunk);
    set_access(state, span.bottom, span.top, ACCESS_NONE);
}

void smartcopy_chunk_retire_idle(smartcopy_arena *arena)
{
    struct state *state = state_of(arena);
    if (!is_empty(arena))
        return;
    while (state->in_use)
        smartcopy_chunk_retire(state);
    set_position(arena, state->buffer.top, 0);
}

void smartcopy_arena_trim(smartcopy_arena *arena)
{
    struct state *state = state_of(arena);
    smartcopy_chunk_retire_idle(arena);
    while (state->spare)
        release_spare(state);
}

size_t smartcopy_arena_bytes_held(const smartcopy_arena *arena)
{
    return state_of(arena)->held;
}
