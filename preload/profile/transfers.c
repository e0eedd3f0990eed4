/* read and write in their plain, positioned, vectored and stdio forms. */
#include "preload/common/reads.h"
#include "preload/io/steer.h"
#include "preload/profile/profiler.h"

#include <sys/stat.h>
#include <sys/uio.h>

#undef fwrite_unlocked

enum {
    DEVICE_NULL = 0x103, /* as st_rdev has them. Linux copies nothing for these two */
    DEVICE_ZERO = 0x105,
};

/* A read or write that Linux has finished. */
struct transfer {
    enum kind kind;
    enum cure cure; /* if it is large enough */
    int fd;
    off_t offset; /* where it began, or CURRENT_OFFSET... */
    off_t lag;    /* ...in which case it ended this far before the position that fd has now */
    long faults;  /* for CURE_IO: from faults_before */
    uintptr_t caller;
};

/* The offset of the first byte. Negative if the bytes are not the page cache's, so that their place
 * in memory is unknown: pipes, sockets, terminals, and /proc, whose files claim to be empty. */
EARLY static off_t file_offset(const struct transfer *call, const struct stat *file, size_t size)
{
    if (!S_ISBLK(file->st_mode) && !(S_ISREG(file->st_mode) && file->st_size > 0))
        return -1;
    if (call->offset != CURRENT_OFFSET)
        return call->offset;
    /* Asked afterwards, because O_APPEND moves the position first. */
    const off_t position = raw_syscall(SYS_lseek, call->fd, 0, SEEK_CUR, 0, 0, 0);
    return position < 0 ? -1 : position - call->lag - (off_t)size;
}

EARLY static void judge_pieces(struct counts *counts, const struct transfer *call,
                               const struct iovec *piece, uintptr_t offset, size_t left)
{
    size_t slow = 0;
    for (size_t size; left; piece++, offset += size, left -= size) {
        size = smaller(piece->iov_len, left);
        const uintptr_t buffer = (uintptr_t)piece->iov_base;
        const size_t distance = call->kind == KIND_READ ? distance_between(buffer, offset)
                                                        : distance_between(offset, buffer);
        if (!cliff_window_holds(distance))
            continue;
        /* The io preload goes by the arguments alone. */
        const bool is_plain =
            call->offset != CURRENT_OFFSET || cliff_window_holds(buffer % PAGE_BYTES);
        const enum cure cure = size >= STEER_MIN && is_plain ? call->cure : CURE_NONE;
        if (cure == CURE_NONE || next_read.origin != ORIGIN_SMARTCOPY) /* or it is cured already */
            count_cliff(counts, cure, distance, size);
        slow += size;
    }
    if (slow)
        count_in_window(counts, call->kind, slow, call->caller);
}

/* Takes what the call returned, and returns it. */
EARLY static ssize_t counted(const struct transfer *call, const struct iovec *pieces,
                             ssize_t result)
{
    struct counts *const counts = result > 0 ? own_counts() : NULL;
    if (!counts)
        return result;
    const size_t size = (size_t)result;
    add_call(&counts->total[call->kind], size);
    struct stat file;
    file.st_mode = 0;
    raw_syscall(SYS_fstat, call->fd, (long)&file, 0, 0, 0, 0);
    if (S_ISREG(file.st_mode) && call->cure == CURE_IO)
        count_fresh(WRITER_READ, call->faults, size);
    const off_t offset = file_offset(call, &file, size);
    if (offset >= 0)
        judge_pieces(counts, call, pieces, (uintptr_t)offset, size);
    else if (!S_ISCHR(file.st_mode) || (file.st_rdev != DEVICE_NULL && file.st_rdev != DEVICE_ZERO))
        ADD(counts->unjudged_bytes[call->kind], size);
    return result;
}

#define PIECE(buffer, size) (&(struct iovec){(void *)(buffer), size})

READ_HOOK ssize_t on_read(int fd, void *buffer, size_t size)
{
    const struct transfer call = {KIND_READ,           CURE_IO, fd, CURRENT_OFFSET, 0,
                                  faults_before(size), CALLER};
    return counted(&call, PIECE(buffer, size), pass_read(fd, buffer, size));
}

READ_HOOK ssize_t on_pread(int fd, void *buffer, size_t size, off_t offset, struct next *name)
{
    const struct transfer call = {KIND_READ, CURE_IO, fd, offset, 0, faults_before(size), CALLER};
    return counted(&call, PIECE(buffer, size), pass_pread(fd, buffer, size, offset, name));
}

/* Calls the next definition. Before relocation, or with a libc that lacks it, makes the system call
 * instead. libc takes `flags` fifth, and Linux sixth; on x86-64 a callee ignores extra arguments.
 */
EARLY static ssize_t pass_on(struct next *next, long number, int fd, const void *data, long count,
                             off_t offset, int flags)
{
    typedef ssize_t wrapper_fn(int, const void *, long, off_t, int);
    wrapper_fn *const wrapper = (wrapper_fn *)next_find(next);
    return wrapper ? wrapper(fd, data, count, offset, flags)
                   : libc_result(raw_syscall(number, fd, (long)data, count, offset, 0, flags));
}

/* Each is passed on under its own name, since a preload behind may define one by another. */
#define TRANSFER(function, number, kind, pieces, offset, flags, ...)                             \
    DEFINE_NEXT(function);                                                                       \
    STAND_IN ssize_t function(int fd, __VA_ARGS__)                                               \
    {                                                                                            \
        return counted(&(struct transfer){kind, CURE_NONE, fd, offset, 0, 0, CALLER}, pieces,    \
                       pass_on(&next_##function, number, fd, data, (long)count, offset, flags)); \
    }
#define WRITE(function, number, offset, ...)                                                \
    TRANSFER(function, number, KIND_WRITE, PIECE(data, count), offset, 0, const void *data, \
             __VA_ARGS__)
#define VECTORED(function, number, kind, offset, flags, ...) \
    TRANSFER(function, number, kind, data, offset, flags, const struct iovec *data, __VA_ARGS__)

WRITE(write, SYS_write, CURRENT_OFFSET, size_t count)
WRITE(pwrite, SYS_pwrite64, offset, size_t count, off_t offset)
WRITE(pwrite64, SYS_pwrite64, offset, size_t count, off_t offset)
VECTORED(readv, SYS_readv, KIND_READ, CURRENT_OFFSET, 0, int count)
VECTORED(preadv, SYS_preadv, KIND_READ, offset, 0, int count, off_t offset)
VECTORED(preadv64, SYS_preadv, KIND_READ, offset, 0, int count, off_t offset)
VECTORED(preadv2, SYS_preadv2, KIND_READ, offset, flags, int count, off_t offset, int flags)
VECTORED(preadv64v2, SYS_preadv2, KIND_READ, offset, flags, int count, off_t offset, int flags)
VECTORED(writev, SYS_writev, KIND_WRITE, CURRENT_OFFSET, 0, int count)
VECTORED(pwritev, SYS_pwritev, KIND_WRITE, offset, 0, int count, off_t offset)
VECTORED(pwritev64, SYS_pwritev, KIND_WRITE, offset, 0, int count, off_t offset)
VECTORED(pwritev2, SYS_pwritev2, KIND_WRITE, offset, flags, int count, off_t offset, int flags)
VECTORED(pwritev64v2, SYS_pwritev2, KIND_WRITE, offset, flags, int count, off_t offset, int flags)

DEFINE_NEXT(fwrite);
DEFINE_NEXT(fwrite_unlocked);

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

EARLY static size_t pass_stream(enum kind kind, void *data, size_t size, FILE *stream, bool locking)
{
    if (kind == KIND_READ)
        return pass_fread(data, 1, size, stream, locking);
    __typeof__(&fwrite) const next = locking ? NEXT(fwrite) : NEXT(fwrite_unlocked);
    return next ? next(data, 1, size, stream) : raw_fwrite(data, size, stream);
}

/* glibc first uses the stream's buffer, and then moves whole blocks directly. Only those count. */
EARLY static size_t move_items(enum kind kind, char *data, size_t size, size_t count, FILE *stream,
                               bool locking, uintptr_t caller)
{
    /* In bytes, or the part of a last, incomplete item would go untold. */
    const size_t wanted = size * count;
    if (!wanted)
        return 0;
    const size_t buffered = libc_is_glibc() ? smaller(buffer_reach(kind, stream), wanted) : wanted;
    const long faults = kind == KIND_READ ? faults_before(wanted - buffered) : 0;
    const size_t done = pass_stream(kind, data, wanted, stream, locking);
    const size_t block = done > buffered ? span(stream->_IO_buf_base, stream->_IO_buf_end) : 0;
    if (block && stream->_fileno >= 0) {
        const size_t direct = smaller(done - buffered, (wanted - buffered) / block * block);
        const off_t ahead = kind == KIND_READ
                                ? (off_t)buffer_reach(kind, stream)
                                : -(off_t)span(stream->_IO_write_base, stream->_IO_write_ptr);
        const off_t lag = (off_t)(done - buffered - direct) + ahead;
        counted(&(struct transfer){kind, kind == KIND_READ ? CURE_IO : CURE_NONE, stream->_fileno,
                                   CURRENT_OFFSET, lag, faults, caller},
                PIECE(data + buffered, direct), (ssize_t)direct);
    }
    return done == wanted ? count : done / size;
}

READ_HOOK size_t on_fread(void *data, size_t size, size_t count, FILE *stream, bool locking)
{
    return move_items(KIND_READ, data, size, count, stream, locking, CALLER);
}

STAND_IN size_t fwrite(const void *data, size_t size, size_t count, FILE *stream)
{
    return move_items(KIND_WRITE, (char *)data, size, count, stream, true, CALLER);
}

STAND_IN size_t fwrite_unlocked(const void *data, size_t size, size_t count, FILE *stream)
{
    return move_items(KIND_WRITE, (char *)data, size, count, stream, false, CALLER);
}
