/* Going back: marks, rewinds, resets and the cleanups that they run.
 *
 * While a mark is open, an older block grows only into a copy. A rewind leaves the mark open, since
 * it may be used again. The end of a scope closes it, so growth between scopes can be linear. */
#include "arena/scope.h"

#include "arena/chunks.h"
#include "arena/poison.h"
#include "arena/spares.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

/* A mark's words. They are counts rather than pointers, so a stale mark is safe to examine. */
struct mark {
    uint64_t top; /* with the count of chunks, 0 in an empty arena, whatever chunk it has ready */
    uint64_t used;
    struct counts {
        uint32_t chunks, open_marks;
    } counts;
    uint64_t records; /* in the word's upper bits; the lower hold state->abandoned */
    uint64_t stamp;
    uint64_t witness; /* the serial of the newest record, if the mark is a checked one */
};

enum { ABANDONED_BITS = 28, ABANDONED_UNIT = 16, ABANDONED_MAX = (1 << ABANDONED_BITS) - 1 };

union counts_word {
    struct counts counts;
    uint64_t word;
};

static uint64_t stamp_of(const struct state *state)
{
    return (uint64_t)state->resets << 32 | state->identity;
}

__attribute__((cold, noreturn)) static void misuse(const char *problem)
{
    fprintf(stderr, "smartcopy_arena_rewind: %s\n", problem);
    abort();
}

int smartcopy_arena_add_cleanup(smartcopy_arena *arena, void (*cleanup)(void *data), void *data)
{
    struct record *slot = SMARTCOPY_ARENA_NEW(arena, struct record);
    if (!slot)
        return -1;
    push_record(state_of(arena), slot, (struct record){.cleanup = cleanup, .data = data});
    return 0;
}

/* No block from before this point may move or give up bytes: a rewind could not undo that. */
static void raise_fence(smartcopy_arena *arena)
{
    struct state *state = state_of(arena);
    state->fence = (uintptr_t)arena->top_;
    state->fenced_chunks = state->chunk_count;
    state->resized.bottom = 0;
}

static inline smartcopy_mark make_mark(smartcopy_arena *arena, uint64_t witness)
{
    static _Atomic uint32_t arenas_marked;
    struct state *state = state_of(arena);
    while (!state->identity) /* not its address, which may change */
        state->identity = atomic_fetch_add_explicit(&arenas_marked, 1, memory_order_relaxed);
    raise_fence(arena);
    const bool origin = is_empty(arena);
    const uint32_t chunks = origin ? 0 : (uint32_t)state->chunk_count;
    const union counts_word closed = {{chunks, (uint32_t)state->open_marks++}};
    const union counts_word open = {{chunks, (uint32_t)state->open_marks}};
    const uint64_t units = smaller(state->abandoned / ABANDONED_UNIT, ABANDONED_MAX);
    state->abandoned = units * ABANDONED_UNIT; /* as each rewind will leave it */
    return (smartcopy_mark){{origin ? 0 : arena->top_, bytes_used(arena), open.word,
                             (uint64_t)state->record_count << ABANDONED_BITS | units,
                             stamp_of(state), witness, open.word ^ closed.word}};
}

smartcopy_mark smartcopy_arena_mark(smartcopy_arena *arena)
{
    return make_mark(arena, 0);
}

/* Leaves a witness just before the mark, which any rewind past the mark takes away. Marks of one
 * position share a witness, so a repeated scope needs no more memory. Returns 0 if there is none.
 */
static uint64_t leave_witness(smartcopy_arena *arena)
{
    struct state *state = state_of(arena);
    const size_t used = bytes_used(arena);
    const struct record *newest = state->records;
    if (newest && !newest->cleanup && newest->witness.used == used)
        return newest->witness.serial;
    struct record *slot = smartcopy_arena_alloc_note(arena, sizeof *slot);
    if (!slot)
        return 0;
    push_record(state, slot, (struct record){.witness = {++state->births, used}});
    return state->births;
}

smartcopy_mark smartcopy_arena_mark_checked_(smartcopy_arena *arena)
{
    /* No rewind can pass the mark of an empty arena. */
    return make_mark(arena, is_empty(arena) ? 0 : leave_witness(arena));
}

static bool witness_stands(const struct state *state, const struct mark *mark)
{
    const struct record *record = state->records;
    for (size_t count = state->record_count; count > mark->records; count--)
        record = record->next;
    return !record->cleanup && record->witness.serial == mark->witness;
}

#define PASSED "stale mark: the arena has been rewound to an earlier one"

static void verify(const smartcopy_arena *arena, const struct mark *mark)
{
    const struct state *state = state_of(arena);
    if ((uint32_t)mark->stamp != state->identity || !state->identity)
        misuse("the mark comes from another arena");
    if (mark->stamp != stamp_of(state))
        misuse("stale mark: the arena has been reset or destroyed");
    if (mark->used > bytes_used(arena) || mark->counts.chunks > state->chunk_count ||
        mark->records > state->record_count || (mark->witness && !witness_stands(state, mark)))
        misuse(PASSED);
}

/* A record is unlinked before it runs, so a cleanup may use the arena and add cleanups. */
static void run_cleanups(struct state *state, size_t keep)
{
    while (state->record_count > keep) {
        const struct record *record = pop_record(state);
        if (record->cleanup)
            record->cleanup(record->data);
    }
}

/* Frees all below `top` in the current chunk. `left` was current before any chunk was retired. */
static inline void resume(smartcopy_arena *arena, const struct chunk *left, uintptr_t top,
                          size_t used)
{
    const struct state *state = state_of(arena);
    const uintptr_t lowest =
        state->current == left ? (uintptr_t)arena->top_ : current_span(state).bottom;
    set_position(arena, top, used);
    raise_fence(arena);
    set_access(state, lowest, top, ACCESS_NONE);
}

/* The next request would most likely take the oldest chunk again, so that one stays ready. */
static void empty(smartcopy_arena *arena)
{
    struct state *state = state_of(arena);
    const struct chunk *left = state->current;
    while (state->chunk_count > 1)
        smartcopy_chunk_retire(state);
    const struct chunk *last = state->in_use;
    if (last && (state->buffer.top || has_older(state->spare, last)))
        smartcopy_chunk_retire(state);
    resume(arena, left, current_span(state).top, 0);
}

void smartcopy_arena_rewind_words_(smartcopy_arena *arena, uint64_t top, uint64_t used,
                                   uint64_t counts_word, uint64_t records_word, uint64_t stamp,
                                   uint64_t witness)
{
    struct state *state = state_of(arena);
    const struct counts counts = (union counts_word){.word = counts_word}.counts;
    const uint64_t records = records_word >> ABANDONED_BITS;
    verify(arena, &(struct mark){top, used, counts, records, stamp, witness});
    run_cleanups(state, (size_t)records);
    /* A mark holds the low half. A count that stays too high only costs older blocks a copy. */
    state->open_marks -= (uint32_t)(state->open_marks - counts.open_marks);
    state->abandoned = (size_t)(records_word & ABANDONED_MAX) * ABANDONED_UNIT;
    if (!top && !counts.chunks) { /* a large block alone leaves top at 0 too */
        empty(arena);
        return;
    }
    const struct chunk *left = state->current;
    while (state->chunk_count > counts.chunks)
        smartcopy_chunk_retire(state);
    const struct span span = current_span(state);
    if (top < span.bottom || top > span.top)
        misuse(PASSED);
    resume(arena, left, (uintptr_t)top, (size_t)used);
}

void smartcopy_arena_drop_mark(smartcopy_arena *arena, smartcopy_mark mark)
{
    struct state *state = state_of(arena);
    /* A room that was noted under this mark would take the next one for it. */
    if (state->record_count == mark.private_[3] >> ABANDONED_BITS)
        state->open_marks--;
}

static inline void end_round(struct state *state)
{
    run_cleanups(state, 0);
    state->resets++;
    state->abandoned = 0;
}

void smartcopy_arena_reset(smartcopy_arena *arena)
{
    end_round(state_of(arena));
    empty(arena);
}

void smartcopy_arena_destroy(smartcopy_arena *arena)
{
    struct state *state = state_of(arena);
    end_round(state);
    const struct span buffer = state->buffer;
    const bool poisons = state->poisons;
    state->buffer = state->resized = (struct span){0, 0};
    arena->top_ = arena->bottom_ = state->used_plus_top = state->fence = 0;
    smartcopy_chunk_release_all(state);
    if (poisons)
        smartcopy_poison_set(buffer.bottom, buffer.top, ACCESS_DEFINED);
}
