#include "preload/profile/streams.h"

#include "preload/common/libc.h"
#include "preload/common/next.h"
#include "preload/profile/count.h"
#include "preload/profile/fresh.h"

#include <errno.h>

EARLY static size_t span(const char *start, const char *end)
{
    return (uintptr_t)end > (uintptr_t)start ? (uintptr_t)end - (uintptr_t)start : 0;
}

/* How many bytes the stream's buffer can give or take without a system call. */
EARLY static size_t buffer_reach(enum kind kind, const FILE *stream)
{
    return kind == KIND_READ ? span(stream->_IO_read_ptr, stream->_IO_read_end)
                             : span(stream->_IO_write_ptr, stream->_IO_write_end);
}

EARLY static int descriptor_of(FILE *stream)
{
    const int saved_errno = errno;
    const int fd = fileno(stream);
    errno = saved_errno;
    return fd;
}

/* Of `wanted` bytes at `data`, which start where the buffer's reach ended, `done` were moved. */
EARLY static void count_direct(enum kind kind, const char *data, size_t wanted, size_t done,
                               FILE *stream, uintptr_t caller)
{
    const size_t block = span(stream->_IO_buf_base, stream->_IO_buf_end);
    const int fd = block && wanted >= block ? descriptor_of(stream) : -1;
    if (fd < 0)
        return;
    const struct iovec piece = {(void *)data, wanted - wanted % block};
    const size_t direct = smaller(done, piece.iov_len);
    const off_t read_ahead = kind == KIND_READ
                                 ? (off_t)buffer_reach(kind, stream)
                                 : -(off_t)span(stream->_IO_write_base, stream->_IO_write_ptr);
    count_transfer(&(struct transfer){kind, fd, &piece, 1, direct, AT_FILE_POSITION,
                                      (off_t)(done - direct) + read_ahead, caller});
}

EARLY size_t stream_move(enum kind kind, stream_fn *move, const void *data, size_t size,
                         size_t count, FILE *stream, bool locking, uintptr_t caller)
{
    /* In bytes, or the part of a last, incomplete item would go untold. */
    const size_t wanted = size * count;
    if (!wanted)
        return 0;
    const size_t buffered = libc_is_glibc() ? smaller(buffer_reach(kind, stream), wanted) : wanted;
    char *const rest = (char *)data + buffered;
    const size_t to_read = kind == KIND_READ ? wanted - buffered : 0;
    const struct fresh fresh =
        fresh_before_read(to_read ? descriptor_of(stream) : -1, rest, to_read, AT_FILE_POSITION);
    const size_t done = move(data, wanted, stream, locking);
    if (done > buffered) {
        count_fresh(WRITER_READ, fresh, done - buffered);
        count_direct(kind, rest, wanted - buffered, done - buffered, stream, caller);
    }
    return done == wanted ? count : done / size;
}
