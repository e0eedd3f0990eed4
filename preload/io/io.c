/* libsmartcopy-io.so keeps Linux's copy out of the cliff's window in large reads, and moves no
 * pointer. This file picks out the calls that may be in the window, from their arguments alone. */
#include "preload/common/reads.h"
#include "preload/io/steer.h"
#include "preload/io/stream.h"

#include <sys/socket.h>

DEFINE_NEXT(recv);

/* To learn the file's offset would take a system call, so we guess that it starts a page. */
READ_HOOK ssize_t on_read(int fd, void *buffer, size_t size)
{
    return may_steer(buffer, size, 0) ? steer_read(fd, buffer, size) : pass_read(fd, buffer, size);
}

READ_HOOK ssize_t on_pread(int fd, void *buffer, size_t size, off_t offset, struct next *name)
{
    return may_steer(buffer, size, offset) ? steer_pread(fd, buffer, size, offset)
                                           : pass_pread(fd, buffer, size, offset, name);
}

READ_HOOK size_t on_fread(void *data, size_t size, size_t count, FILE *stream, bool locking)
{
    size_t bytes;
    if (!__builtin_mul_overflow(size, count, &bytes) && may_steer_stream(data, bytes, stream))
        return steer_fread(data, size, count, stream, locking);
    return pass_fread(data, size, count, stream, locking);
}

STAND_IN ssize_t __recv_chk(int fd, void *buffer, size_t size, size_t room, int flags);

READ_HOOK ssize_t on_recv(int fd, void *buffer, size_t size, int flags)
{
    /* With any other, such as MSG_TRUNC, the result may not be the number of bytes stored. */
    enum { PLAIN_FLAGS = MSG_DONTWAIT | MSG_NOSIGNAL | MSG_PEEK | MSG_WAITALL };
    if (may_steer(buffer, size, 0) && !(flags & ~PLAIN_FLAGS))
        return steer_recv(fd, buffer, size, flags);
    __typeof__(&recv) const next = NEXT(recv);
    return next ? next(fd, buffer, size, flags)
                : libc_result(raw_syscall(SYS_recvfrom, fd, (long)buffer, (long)size, flags, 0, 0));
}

STAND_IN ssize_t recv(int fd, void *buffer, size_t size, int flags)
{
    return on_recv(fd, buffer, size, flags);
}

STAND_IN ssize_t __recv_chk(int fd, void *buffer, size_t size, size_t room, int flags)
{
    check_room(size, room);
    return on_recv(fd, buffer, size, flags);
}
