/* Going back: marks, rewinds, resets and the cleanups that they run. */
#include "arena/alloc.h"
#include "arena/rooms.h"
#include "base/near.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

/* A mark's words are counts rather than pointers, so a stale mark is safe to examine. WITNESS is
 * the birth of a checked mark's witness; nothing is born at time 0. */
enum { MARK_IDENTITY, MARK_POSITION, MARK_USED, MARK_TIME, MARK_WITNESS };

static void push_record(struct state *state, struct record *slot, struct record record)
{
    record.next = state->records;
    record.birth = ++state->clock;
    *slot = record;
    state->records = slot;
}

int smartcopy_arena_add_cleanup(smartcopy_arena *arena, void (*cleanup)(void *data), void *data)
{
    struct record *slot = SMARTCOPY_ARENA_NEW(arena, struct record);
    if (!slot)
        return -1;
    push_record(state_of(arena), slot, (struct record){.cleanup = cleanup, .data = data});
    return 0;
}

/* Leaves a record just before the mark, which any rewind past the mark takes away. Marks of one
 * position share it, so a repeated scope needs no more memory. Returns its birth, or 0. */
static uint64_t leave_witness(smartcopy_arena *arena)
{
    struct state *state = state_of(arena);
    const size_t used = bytes_used(arena);
    if (!used) /* no rewind can pass this mark */
        return 0;
    if (!state->records || state->records->cleanup || state->records->used != used) {
        struct record *slot =
            (void *)smartcopy_arena_take(arena, sizeof *slot, _Alignof(struct record), TO_KEEP);
        if (!slot)
            return 0;
        set_used(arena, used);
        push_record(state, slot, (struct record){.used = used});
    }
    return state->records->birth;
}

void smartcopy_arena_mark_words_(smartcopy_arena *arena, uint64_t *words, int checked)
{
    static NEAR_CODE atomic_size_t arenas_marked;
    struct state *state = state_of(arena);
    while (!state->identity) /* not its address, which may change */
        state->identity = atomic_fetch_add_explicit(&arenas_marked, 1, memory_order_relaxed);
    words[MARK_IDENTITY] = state->identity;
    words[MARK_WITNESS] = checked ? leave_witness(arena) : 0;
    words[MARK_POSITION] = state->fence_position = position_of(arena);
    words[MARK_USED] = bytes_used(arena);
    words[MARK_TIME] = state->fence_time = state->clock;
}

static bool witness_stands(const struct state *state, uint64_t birth)
{
    const struct record *record = state->records;
    while (record && record->birth > birth)
        record = record->next;
    return record && record->birth == birth;
}

/* A record is unlinked before it runs, so a cleanup may use the arena and add cleanups. */
static void run_cleanups(struct state *state, uint64_t time)
{
    while (state->records && state->records->birth > time) {
        const struct record *record = state->records;
        state->records = record->next;
        if (record->cleanup) {
            smartcopy_poison_clear_arguments();
            record->cleanup(record->data);
        }
    }
}

/* All of a rewind that is more than moving `top_`. */
__attribute__((noinline)) static void unwind(smartcopy_arena *arena, size_t position, uint64_t time)
{
    struct state *state = state_of(arena);
    run_cleanups(state, time);
    while (state->rooms && state->rooms->birth > time) {
        struct room *room = state->rooms;
        smartcopy_room_remove(state, room);
        if (room->large)
            smartcopy_chunk_put(state, chunk_of_large(room));
    }
    uintptr_t lowest = (uintptr_t)arena->top_;
    while (state->base > position) {
        smartcopy_arena_leave_chunk(state);
        lowest = state->span.bottom;
    }
    set_access(state, lowest, state->span.top - (position - state->base), ACCESS_NONE);
}

static inline void go_back(smartcopy_arena *arena, size_t position, size_t used, uint64_t time)
{
    struct state *state = state_of(arena);
    if (state->clock > time || state->base > position || state->poisons)
        unwind(arena, position, time);
    set_top(arena, state->span.top - (position - state->base), used);
    state->fence_position = position;
    state->fence_time = state->clock;
}

__attribute__((cold, noreturn)) static void misuse(const char *problem)
{
    fprintf(stderr, "smartcopy_arena_rewind: %s\n", problem);
    abort();
}

void smartcopy_arena_rewind_words_(smartcopy_arena *arena, uint64_t identity, uint64_t position,
                                   uint64_t used, uint64_t time, uint64_t witness)
{
    const struct state *state = state_of(arena);
    if (identity != state->identity || !identity)
        misuse("the mark comes from another arena");
    if (time < state->reset_time)
        misuse("stale mark: the arena has been reset or destroyed");
    if (position > position_of(arena) || used > bytes_used(arena) ||
        (witness && !witness_stands(state, witness)))
        misuse("stale mark: the arena has been rewound to an earlier one");
    go_back(arena, (size_t)position, (size_t)used, time);
}

void smartcopy_arena_reset(smartcopy_arena *arena)
{
    struct state *state = state_of(arena);
    go_back(arena, 0, 0, state->reset_time);
    state->reset_time = ++state->clock;
}

/* The chunks that were filled last are listed last, so that they come out of the cache while the
 * CPU's caches still hold them. */
void smartcopy_arena_destroy(smartcopy_arena *arena)
{
    struct state *state = state_of(arena);
    run_cleanups(state, 0);
    struct chunk *list = NULL;
    for (struct room *room = state->rooms; room; room = room->older)
        if (room->large)
            push_chunk(&list, chunk_of_large(room));
    while (state->chunks)
        push_chunk(&list, pop_chunk(&state->chunks));

    const struct span buffer = state->buffer;
    const bool poisons = state->poisons;
    state->span = state->buffer = (struct span){0, 0};
    state->rooms = state->room_tree = NULL;
    state->base = state->chunk_count = state->fence_position = 0;
    state->reset_time = ++state->clock;
    set_top(arena, 0, 0);
    smartcopy_chunk_release_all(state, list);
    if (poisons)
        smartcopy_poison_set(buffer.bottom, buffer.top, ACCESS_DEFINED);
}
