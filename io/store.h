/* The growing buffer that a reader fills: one of our own, or a block in an arena. */
#ifndef IO_STORE_H
#define IO_STORE_H

#include <smartcopy/arena.h>

#include <stdbool.h>

/* Set `file_offset` and, if there is one, `arena`; all else starts as zero. */
struct store {
    uint64_t file_offset;
    smartcopy_arena *arena;

    char *data;            /* placed for file_offset */
    size_t used, capacity; /* the padding comes on top */

    char *block; /* in the arena, where `data` lies */
    smartcopy_mark before_block;
};

/* Keeps the used bytes. False, with ENOMEM and the store as it was, on failure. */
bool smartcopy_store_resize(struct store *store, size_t capacity);

/* Pads the data, and hands it over to the caller. */
void *smartcopy_store_finish(struct store *store);

/* Gives back all that it took. Leaves errno as it was. */
void smartcopy_store_discard(struct store *store);

#endif
