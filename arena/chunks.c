/* A request takes the oldest spare chunk that fits it, and a new chunk is the youngest of all. So a
 * sequence of calls that is repeated picks the same chunks again, and needs no new one. */
#include "arena/chunks.h"

#include "arena/cache.h"
#include "arena/dense.h"
#include "arena/heap.h"
#include "arena/poison.h"
#include "arena/spares.h"

#include <errno.h>
#include <stdlib.h>

enum {
    /* The most that is left unused at the end of a chunk is this fraction of it. */
    WASTE_DIVISOR = 8,
    /* The header, at any address that a backing allocator may return. */
    OVERHEAD = sizeof(struct chunk) + _Alignof(struct chunk) + BOTTOM_ALIGN + LINE_BYTES,
    /* A block that grows may take a cached mapping this many times its size, to grow into. */
    GROWTH_HEADROOM = 8,
    /* From here up, whole huge pages add no more than an eighth to a growing block. */
    GROWTH_HUGE_MIN = WASTE_DIVISOR * HUGE_PAGE_BYTES,
    /* Chunks outgrow a huge page once one is less than this fraction of the arena, lest a vast
     * arena use up the mappings that Linux allows a process. */
    VAST_DIVISOR = 64,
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
    struct chunk *chunk = take_spare(state, 0, 1);
    void *memory = chunk->memory;
    const size_t size = chunk->size;
    state->held -= size;
    set_access(state, (uintptr_t)memory, (uintptr_t)memory + size, ACCESS_UNDEFINED);
    if (state->own_heap)
        smartcopy_heap_free(chunk);
    else if (!state->allocate)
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

/* A chunk of `size` bytes; from the cache, of up to `most`. */
static struct chunk *ask_for_chunk(const struct state *state, size_t size, size_t most,
                                   enum pages pages)
{
    struct chunk *chunk = state->own_heap ? smartcopy_cache_take(size, most) : NULL;
    if (chunk)
        return chunk;
    const int saved_errno = errno;
    if (!state->own_heap)
        chunk =
            chunk_in(state->allocate ? state->allocate(state->context, size) : malloc(size), size);
    else if (!(chunk = smartcopy_heap_new(size, pages)) && smartcopy_arena_cache_release())
        chunk = smartcopy_heap_new(size, pages);
    errno = saved_errno;
    return chunk;
}

/* Asks for `size` bytes, then for half as many each time, down to `least`. */
static struct chunk *allocate_chunk(struct state *state, size_t size, size_t least, size_t most,
                                    enum pages pages)
{
    struct chunk *chunk;
    while (!(chunk = ask_for_chunk(state, size, most, pages))) {
        if (size <= least)
            return NULL;
        most = size = larger(size / 2, least);
    }
    chunk->birth = ++state->births;
    state->held += chunk->size;
    set_access(state, (uintptr_t)(chunk + 1), (uintptr_t)chunk->memory + size, ACCESS_NONE);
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

static size_t usual_cap(const struct state *state)
{
    return state->max_chunk ? state->max_chunk : larger(state->first_chunk, MAX_CHUNK);
}

/* On our own heap the doubling goes on to huge pages, unless they would use up a limit sooner. */
static size_t regular_cap(const struct state *state)
{
    if (state->max_chunk || state->limit || !state->own_heap)
        return usual_cap(state);
    size_t cap = HUGE_PAGE_BYTES;
    while (cap < state->held / VAST_DIVISOR)
        cap *= 2;
    return larger(cap, state->first_chunk);
}

/* Doubling makes each chunk the sum of those before it and of the first. The same sum takes the
 * size down again when chunks have been given back. */
static size_t regular_size(const struct state *state)
{
    const size_t first = state->first_chunk ? state->first_chunk : FIRST_CHUNK;
    const size_t size = state->next_chunk ? smaller(state->next_chunk, first + state->held) : first;
    return size <= usual_cap(state) ? size : smaller(size, regular_cap(state));
}

static bool is_big(const struct state *state, size_t size, size_t align)
{
    return size + align > usual_cap(state) / WASTE_DIVISOR;
}

/* Under a limit there is none, or what the cache happens to hold would decide what else fits. */
static size_t with_headroom(const struct state *state, size_t size)
{
    return state->limit ? size : smartcopy_arena_size_(0, size, GROWTH_HEADROOM);
}

static struct chunk *new_chunk(struct state *state, size_t size, size_t align, bool growing)
{
    const size_t regular = regular_size(state);
    const size_t extra = align - 1 + OVERHEAD, least = size + extra;
    const size_t allowed = allowance(state, least);
    if (!allowed)
        return NULL;

    const bool big = is_big(state, size, align);
    const bool alone = big || least > regular;
    const size_t guard = red_zone(state);
    const size_t wanted =
        smaller(alone ? size_class(size - guard) + guard + extra : regular, allowed);
    const size_t most = growing ? with_headroom(state, wanted) : wanted;
    struct chunk *chunk =
        allocate_chunk(state, wanted, least, most, big ? SMALL_PAGES : HUGE_PAGES);
    if (chunk && !big)
        state->next_chunk = 2 * smaller(chunk->size, regular);
    return chunk;
}

struct chunk *smartcopy_chunk_acquire(struct state *state, size_t size, size_t align,
                                      enum purpose purpose)
{
    const bool large = size >= MAPPED_CHUNK_MIN && is_big(state, size, align);
    const bool growing = large && purpose == TO_GROW;
    struct chunk *chunk = state->spare ? take_spare(state, size, align) : NULL;
    if (chunk)
        chunk->zeroed = false;
    else if (!(chunk = new_chunk(state, size, align, growing)))
        return NULL;
    chunk->solo = large && is_mapped(chunk) && (growing || size >= chunk->size / 4 * 3);
    chunk->interrupted = state->current;
    push_chunk(&state->in_use, chunk);
    state->chunk_count++;
    return chunk;
}

struct chunk *smartcopy_chunk_find_solo(const struct state *state, uintptr_t block, size_t size)
{
    if (size < MAPPED_CHUNK_MIN || !state->own_heap)
        return NULL;
    /* A longer search would cost more than the copy that it is to save. */
    size_t steps = smaller(state->chunk_count - state->fenced_chunks, size / KIB);
    for (struct chunk *chunk = state->in_use; steps--; chunk = chunk->next)
        if (chunk->solo && block - (uintptr_t)chunk->memory < chunk->size)
            return chunk;
    return NULL;
}

void smartcopy_arena_expect_dense(smartcopy_arena *arena, const void *block, size_t size)
{
    const struct chunk *chunk = smartcopy_chunk_find_solo(state_of(arena), (uintptr_t)block, size);
    if (chunk)
        smartcopy_heap_advise_huge(chunk);
}

/* A copy into pages that are in place is cheaper than faulting several times as many in. */
static bool move_to_cached(struct chunk *chunk, size_t kept, size_t least, size_t most)
{
    struct chunk *cached = least <= most ? smartcopy_cache_take(least, most) : NULL;
    if (!cached)
        return false;
    const struct chunk outgrown = {.memory = chunk->memory, .size = chunk->size};
    chunk->memory = (smartcopy_memcpy)(cached->memory, chunk->memory, kept);
    chunk->size = cached->size;
    *cached = outgrown;
    smartcopy_cache_put(cached);
    return true;
}

bool smartcopy_chunk_enlarge(struct state *state, struct chunk *chunk, size_t kept, size_t least)
{
    least = round_up(least, LINE_BYTES);
    const size_t before = chunk->size;
    if (least <= before)
        return true;
    const size_t more = allowance(state, least - before), allowed = before + more;
    if (!more)
        return false;

    /* Remapping costs little, so the steps are small. */
    const size_t step = least < GROWTH_HUGE_MIN ? PAGE_BYTES : HUGE_PAGE_BYTES;
    const size_t wanted = smaller(round_up(least + least / WASTE_DIVISOR, step), allowed);
    const int saved_errno = errno;
    bool enlarged = move_to_cached(chunk, kept, 2 * wanted, with_headroom(state, wanted)) ||
                    smartcopy_heap_remap(chunk, wanted);
    if (!enlarged) {
        smartcopy_arena_cache_release();
        enlarged = smartcopy_heap_remap(chunk, least);
    }
    errno = saved_errno;
    state->held += chunk->size - before;
    return enlarged;
}

void smartcopy_chunk_retire(struct state *state)
{
    struct chunk *chunk = pop_chunk(&state->in_use);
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
    state->fenced_chunks = 0;
    set_position(arena, state->buffer.top, 0);
}

static void forget_chunks(struct state *state)
{
    state->current = state->in_use = state->spare = NULL;
    state->chunk_count = state->fenced_chunks = state->held = state->spare_bytes = 0;
}

/* The chunks that were filled last go in last, so that they come out while the CPU's caches still
 * hold them. */
static void cache_chunks(struct state *state)
{
    struct chunk *list = NULL;
    while (state->in_use)
        push_chunk(&list, pop_chunk(&state->in_use));
    while (state->spare)
        push_chunk(&list, take_spare(state, 0, 1));
    forget_chunks(state);
    state->next_chunk = 0; /* the next life asks for the sizes that the cache holds */
    smartcopy_cache_put(list);
}

void smartcopy_chunk_release_all(struct state *state)
{
    if (state->own_heap) {
        cache_chunks(state);
        return;
    }
    struct state old = *state;
    forget_chunks(state);
    while (old.in_use)
        smartcopy_chunk_retire(&old);
    while (old.spare)
        release_spare(&old);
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
