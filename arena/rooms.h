/* An arena's rooms, in order of birth and by the address of their blocks. */
#ifndef ARENA_ROOMS_H
#define ARENA_ROOMS_H

#include "arena/state.h"

/* Fills in a new room for the block at the bottom of `span`. */
void smartcopy_room_add(struct state *state, struct room *room, struct span span, bool large);
void smartcopy_room_remove(struct state *state, struct room *room);

/* Gives a room another span, which may start elsewhere. */
void smartcopy_room_move(struct state *state, struct room *room, struct span span);

/* The room of that block, or NULL. */
struct room *smartcopy_room_find(struct state *state, uintptr_t block);

static inline struct chunk *chunk_of_large(struct room *room)
{
    return (void *)((char *)room - offsetof(struct large, room));
}

#endif
