/* A placed buffer while it is being made or filled. It lies within a block, which is from the
 * caller's arena or else our own. */
#ifndef IO_BUFFER_H
#define IO_BUFFER_H

#include <smartcopy/arena.h>

#include <stdbool.h>

/* Set `file_offset` and, if there is one, `owner`; all else starts as zero. */
struct buffer {
    uint64_t file_offset;
    smartcopy_arena *owner;

    char *data; /* placed for file_offset */
    size_t size;

    char *block;
    size_t length;
    bool in_private_arena; /* or else from malloc, if it has no owner */
    smartcopy_arena private_arena;
};

/* Keeps the first `keep` bytes. False with ENOMEM on failure, which loses none of them. */
bool smartcopy_buffer_resize(struct buffer *buffer, size_t keep, size_t size);

/* Returns the data, of which the caller may touch `size` bytes. With no owner, it is now for
 * smartcopy_io_free to release. */
void *smartcopy_buffer_hand_over(struct buffer *buffer, size_t size);

#endif
