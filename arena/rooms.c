#include "arena/rooms.h"

/* Where the block's note is, or would go. */
static struct room **link_to_room(struct state *state, uintptr_t block)
{
    struct room **link = &state->rooms;
    for (uint64_t path = scramble(block); *link && (*link)->span.bottom != block; path <<= 1)
        link = &(*link)->child[path >> 63];
    return link;
}

struct room *smartcopy_room_find(struct state *state, uintptr_t block)
{
    return *link_to_room(state, block);
}

/* The root has no link to clear here, since the arena may have moved: pop_record sees to it. */
static void unlink_room(void *link)
{
    if (link)
        *(struct room **)link = NULL;
}

bool smartcopy_room_add(smartcopy_arena *arena, struct span span, size_t size)
{
    struct state *state = state_of(arena);
    struct room *room = smartcopy_arena_alloc_note(arena, sizeof *room);
    if (!room)
        return false;
    struct room **link = link_to_room(state, span.bottom);
    *room = (struct room){.span = span, .size = size, .open_marks = state->open_marks};
    push_record(state, &room->record,
                (struct record){.cleanup = unlink_room, .data = state->rooms ? link : NULL});
    *link = room;
    return true;
}
