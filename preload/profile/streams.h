/* fread and fwrite. glibc first uses up what the stream's buffer has, then has Linux move whole
 * buffers' worth straight to or from the caller's memory, and buffers the rest. We count that
 * middle part: the only one whose speed depends on where the caller's memory is. */
#ifndef PRELOAD_PROFILE_STREAMS_H
#define PRELOAD_PROFILE_STREAMS_H

#include "preload/profile/tally.h"

#include <stdio.h>

/* The function that is stood in for, with items of one byte. */
typedef size_t stream_fn(const void *data, size_t size, FILE *stream, bool locking);

/* Moves the items by `move`, counts them, and returns as fread or fwrite does. */
size_t stream_move(enum kind kind, stream_fn *move, const void *data, size_t size, size_t count,
                   FILE *stream, bool locking, uintptr_t caller);

#endif
