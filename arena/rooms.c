/* The rooms form a digital search tree: the bits of a block's scrambled address spell the path to
 * its room, which lies somewhere along it. So the tree needs no balancing, and no memory. */
#include "arena/rooms.h"

static uint64_t scramble(uint64_t value)
{
    const uint64_t golden = 0x9e3779b97f4a7c15U, spread = value * golden;
    return (spread ^ spread >> 32) * golden;
}

/* Where the block's room is, or would go. */
static struct room **link_to_room(struct state *state, uintptr_t block)
{
    struct room **link = &state->room_tree;
    for (uint64_t path = scramble(block); *link && (*link)->span.bottom != block; path <<= 1)
        link = &(*link)->child[path >> 63];
    return link;
}

static void enter_in_tree(struct state *state, struct room *room, struct span span)
{
    room->span = span;
    room->child[0] = room->child[1] = NULL;
    *link_to_room(state, span.bottom) = room;
}

/* Any leaf below a room can take its place. */
static void remove_from_tree(struct state *state, const struct room *room)
{
    struct room **link = link_to_room(state, room->span.bottom), **last = link;
    while ((*last)->child[0] || (*last)->child[1])
        last = &(*last)->child[!(*last)->child[0]];
    struct room *leaf = *last;
    *last = NULL;
    if (leaf != room) {
        leaf->child[0] = room->child[0];
        leaf->child[1] = room->child[1];
        *link = leaf;
    }
}

void smartcopy_room_add(struct state *state, struct room *room, struct span span, bool large)
{
    *room = (struct room){
        .older = state->rooms, .birth = ++state->clock, .open = length_of(span), .large = large};
    if (state->rooms)
        state->rooms->newer = room;
    state->rooms = room;
    enter_in_tree(state, room, span);
}

void smartcopy_room_remove(struct state *state, struct room *room)
{
    remove_from_tree(state, room);
    *(room->newer ? &room->newer->older : &state->rooms) = room->older;
    if (room->older)
        room->older->newer = room->newer;
}

void smartcopy_room_move(struct state *state, struct room *room, struct span span)
{
    remove_from_tree(state, room);
    enter_in_tree(state, room, span);
}

struct room *smartcopy_room_find(struct state *state, uintptr_t block)
{
    return *link_to_room(state, block);
}
