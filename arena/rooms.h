/* Remembers which blocks have room to spare above them, so that any number can grow by turns.
 *
 * The notes form a digital search tree on the scrambled address. Each is also one of the arena's
 * records, and so leaves at the rewind that frees its block. The newest leaves first, and the
 * newest is always a leaf. */
#ifndef ARENA_ROOMS_H
#define ARENA_ROOMS_H

#include "arena/state.h"

struct room {
    struct record record;
    struct room *child[2];
    struct span span;    /* the block, and how far it may grow. Empty once it has been remapped */
    size_t size;         /* of the block at present; 0 once it has forfeited the room */
    uint64_t open_marks; /* when it got the room */
};

/* False if there is no memory for the note. */
bool smartcopy_room_add(smartcopy_arena *arena, struct span span, size_t size);

struct room *smartcopy_room_find(struct state *state, uintptr_t block);

#endif
