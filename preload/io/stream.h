/* fread. glibc hands out what the stream has buffered, has Linux copy whole blocks straight to the
 * caller, and buffers the last part. No preload sees that middle read, so we make it ourselves. */
#ifndef PRELOAD_IO_STREAM_H
#define PRELOAD_IO_STREAM_H

#include "preload/io/steer.h"

#include <stdio.h>

EARLY static inline size_t stream_buffered(const FILE *stream)
{
    return (uintptr_t)stream->_IO_read_end - (uintptr_t)stream->_IO_read_ptr;
}

/* glibc knows the descriptor's offset only after a seek. Till then, it has read whole blocks. */
EARLY static inline off_t stream_offset(const FILE *stream)
{
    return stream->_offset < 0 ? 0 : stream->_offset;
}

/* A guess, since the stream is not locked. */
EARLY static inline bool may_steer_stream(const char *data, size_t size, const FILE *stream)
{
    if (size < STEER_MIN || stands_aside())
        return false;
    const size_t buffered = stream_buffered(stream);
    return may_steer(data + buffered, size - buffered, stream_offset(stream));
}

size_t steer_fread(void *data, size_t size, size_t count, FILE *stream, bool locking);

#endif
