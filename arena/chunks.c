/* An arena holds at most 3 times its peak use, and 4 MiB, because of two bounds:
 *
 * - Before it takes a new chunk it gives up spares, down to 2.5 times the peak in all.
 * - It takes a larger chunk than it needs only while the idle bytes of its chunks in use stay below
 *   the peak. That leaves a third peak for the chunk that a block has just outgrown, or for the
 *   rounding to classes and the ends of chunks. */
#include "arena/chunks.h"

#include "arena/heap.h"

#include <errno.h>

enum { LEEWAY = 3 << 20 }; /* on top of both bounds, so that a small arena never meets them */

/* Spares go to the cache only in exchange for its chunks, so that it hides no growth. */
enum destination { TO_SOURCE, TO_CACHE };

/* That many halves of the peak, which a request for `size` bytes is about to raise. */
static size_t bound(const smartcopy_arena *arena, size_t size, size_t halves)
{
    const size_t peak = larger(state_of(arena)->peak_used, larger(bytes_used(arena), size));
    return smartcopy_arena_size_(LEEWAY, halves, peak / 2);
}

/* Under a limit there is none, or what happened to be at hand would decide what else fits. */
static size_t surplus_allowed(const smartcopy_arena *arena, size_t size)
{
    const struct state *state = state_of(arena);
    const size_t idle = state->held - state->spare_bytes - bytes_used(arena);
    const size_t allowed = state->limit ? 0 : smaller(bound(arena, size, 2), MAX_REQUEST);
    return allowed - smaller(idle, allowed);
}

/* How many more bytes the options let the arena put to use. */
static size_t obtainable(const struct state *state)
{
    return state->limit ? state->limit - (state->held - state->spare_bytes) : SIZE_MAX;
}

static struct chunk *take_spare(struct state *state, size_t least, size_t most, enum choice choice)
{
    struct chunk *chunk = unshelve(&state->spares, least, most, choice);
    if (chunk)
        state->spare_bytes -= chunk->size;
    return chunk;
}

static void release_chunk(const struct state *state, struct chunk *chunk)
{
    void *memory = chunk->memory;
    const size_t size = chunk->size;
    if (!state->allocate) {
        smartcopy_heap_free(chunk);
        return;
    }
    set_access(state, (uintptr_t)memory, (uintptr_t)memory + size, ACCESS_UNDEFINED);
    smartcopy_poison_clear_arguments();
    if (state->release)
        state->release(state->context, memory, size);
}

/* Gives up spares, until the arena holds no more than `most` or has none. */
static void shed(struct state *state, size_t most, enum destination destination)
{
    const int saved_errno = errno;
    while (state->held > most && state->spares) {
        struct chunk *chunk = take_spare(state, 0, SIZE_MAX, LARGEST);
        state->held -= chunk->size;
        chunk->next = NULL;
        if (destination == TO_CACHE && state->cached)
            smartcopy_cache_put(chunk);
        else
            release_chunk(state, chunk);
    }
    errno = saved_errno;
}

void smartcopy_chunk_free_spares(struct state *state)
{
    shed(state, 0, TO_SOURCE);
}

/* Sheds spares, so that `more` bytes can be held for a request of `size`. A backing allocator that
 * takes nothing back gains nothing by it, so there only the limit counts. */
static void make_way(smartcopy_arena *arena, size_t size, size_t more, enum destination destination)
{
    struct state *state = state_of(arena);
    if (!state->spares)
        return;
    size_t most = state->allocate && !state->release ? SIZE_MAX : bound(arena, size, 5);
    if (state->limit)
        most = smaller(most, state->limit);
    shed(state, most - smaller(more, most), destination);
}

/* Frees all unused memory, the arena's and the cache's, before a refusal becomes a failure. */
static void free_unused(struct state *state)
{
    if (state->release || !state->allocate)
        smartcopy_chunk_free_spares(state);
    smartcopy_arena_cache_release();
}

/* A spare or else a cached chunk, of `least` to `wanted` bytes. A growing block takes the largest
 * that it may. Another large block may take a spare of twice its size, which is held anyway. */
static struct chunk *reuse_chunk(smartcopy_arena *arena, size_t least, size_t wanted,
                                 enum purpose purpose)
{
    struct state *state = state_of(arena);
    const bool growing = purpose == TO_GROW;
    const enum choice choice = growing ? LARGEST : SMALLEST;
    const size_t size = smaller(least, wanted);
    const size_t surplus = purpose == TO_SHARE ? 0 : surplus_allowed(arena, size);
    const size_t most = wanted + (growing ? surplus : smaller(surplus, wanted));
    struct chunk *chunk = take_spare(state, least, most, choice);
    if (chunk || !state->cached)
        return chunk;
    if ((chunk = smartcopy_cache_take(least, growing ? most : wanted, choice))) {
        state->held += chunk->size;
        make_way(arena, size, 0, TO_CACHE);
    }
    return chunk;
}

struct chunk *smartcopy_chunk_get_used(smartcopy_arena *arena, size_t size)
{
    return reuse_chunk(arena, size + size / 2, size, TO_GROW);
}

static struct chunk *allocate_chunk(struct state *state, size_t size)
{
    smartcopy_poison_clear_arguments();
    struct chunk *chunk = state->allocate
                              ? smartcopy_chunk_in(state->allocate(state->context, size), size)
                              : smartcopy_heap_new(size);
    if (chunk) {
        state->held += size;
        set_access(state, span_of(chunk).bottom, (uintptr_t)chunk->memory + size, ACCESS_NONE);
    }
    return chunk;
}

/* After a refusal: any spare that will do, or else half as much each time. */
static struct chunk *scrape_chunk(struct state *state, size_t least, size_t wanted)
{
    struct chunk *chunk = take_spare(state, least, SIZE_MAX, SMALLEST);
    if (chunk)
        return chunk;
    free_unused(state);
    do
        wanted = larger(wanted / 2, least);
    while (!(chunk = allocate_chunk(state, wanted)) && wanted > least);
    return chunk;
}

struct chunk *smartcopy_chunk_get(smartcopy_arena *arena, size_t least, size_t wanted,
                                  enum purpose purpose)
{
    struct state *state = state_of(arena);
    wanted = smaller(wanted, obtainable(state));
    if (wanted < least)
        return NULL;
    struct chunk *chunk = reuse_chunk(arena, purpose == TO_GROW ? least : wanted, wanted, purpose);
    if (chunk)
        return chunk;
    make_way(arena, least, wanted, TO_SOURCE);
    const int saved_errno = errno;
    if (!(chunk = allocate_chunk(state, wanted)))
        chunk = scrape_chunk(state, least, wanted);
    errno = saved_errno;
    return chunk;
}

bool smartcopy_chunk_resize(smartcopy_arena *arena, struct chunk *chunk, size_t least)
{
    struct state *state = state_of(arena);
    const size_t before = chunk->size;
    const size_t wanted =
        smaller(round_to_class(least), smartcopy_arena_size_(before, obtainable(state), 1));
    if (wanted < least)
        return false;
    make_way(arena, least, wanted - smaller(before, wanted), TO_SOURCE);
    const int saved_errno = errno;
    bool resized = smartcopy_heap_remap(chunk, wanted);
    if (!resized) {
        free_unused(state);
        resized = smartcopy_heap_remap(chunk, least);
    }
    errno = saved_errno;
    state->held += chunk->size - before;
    return resized;
}

void smartcopy_chunk_put(struct state *state, struct chunk *chunk)
{
    shelve(&state->spares, chunk);
    state->spare_bytes += chunk->size;
    set_access(state, span_of(chunk).bottom, span_of(chunk).top, ACCESS_NONE);
}

void smartcopy_chunk_release_all(struct state *state, struct chunk *list)
{
    while (state->spares)
        push_chunk(&list, take_spare(state, 0, SIZE_MAX, SMALLEST));
    state->held = state->peak_used = 0;
    if (state->cached) {
        smartcopy_cache_put(list);
        return;
    }
    const struct state copy = *state;
    while (list)
        release_chunk(&copy, pop_chunk(&list));
}
