#include "preload/io/steer.h"

#include "preload/common/libc.h"
#include "preload/common/next.h"
#include "preload/io/backoff.h"
#include "preload/io/detour.h"
#include "preload/io/source.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

DEFINE_NEXT(read);
DEFINE_NEXT(readv);
DEFINE_NEXT(pread);
DEFINE_NEXT(pread64);
DEFINE_NEXT(preadv);
DEFINE_NEXT(recv);
DEFINE_NEXT(recvmsg);

/* A foreign library might miss the vectored call, or make a read of each piece. Our profiler
 * takes both alike. */
static bool can_replace(struct next *plain, struct next *vectored)
{
    return (next_is_glibcs(plain) && next_is_glibcs(vectored)) ||
           (next_share_library(plain, vectored) && plain->origin == ORIGIN_SMARTCOPY);
}

/* musl's memmove would take longer to move the data up than the cliff does to deliver it. */
__attribute__((constructor)) static void start(void)
{
    if (libc_is_glibc() && can_replace(&next_read, &next_readv) &&
        can_replace(&next_pread, &next_preadv) && can_replace(&next_pread64, &next_preadv) &&
        can_replace(&next_recv, &next_recvmsg))
        aside_drop(ASIDE_UNFIT);
}

/* The distance of a read from a file, or 0 at its end. There readv would raise an inotify event,
 * and read none. */
static size_t distance_in_file(struct source source, const void *buffer, off_t offset)
{
    if (source.kind != SOURCE_FILE || offset < 0 || offset >= source.size)
        return 0;
    return distance_between((uintptr_t)buffer, (uint64_t)offset);
}

/* The distance of a read, or 0 if it is to be left alone. Where the data of a pipe or a socket lies
 * cannot be known; it mostly starts on a page. */
static size_t distance_of_read(int fd, const void *buffer, struct source source)
{
    if (source.kind == SOURCE_FILE)
        return distance_in_file(source, buffer, raw_syscall(SYS_lseek, fd, 0, SEEK_CUR, 0, 0, 0));
    return source.kind == SOURCE_PIPE_OR_SOCKET ? distance_between((uintptr_t)buffer, 0) : 0;
}

/* O_DIRECT may allow the program's buffer and not our pieces. Nothing has been read then. */
static bool was_refused(ssize_t result, int saved_errno)
{
    if (result >= 0 || errno != EINVAL)
        return false;
    errno = saved_errno;
    return true;
}

ssize_t steer_read(int fd, void *buffer, size_t size)
{
    if (backoff_skips(fd, size))
        return backoff_record(fd, size, ATTEMPT_SKIPPED, NEXT(read)(fd, buffer, size));
    const struct source source = source_of(fd);
    const size_t distance = distance_of_read(fd, buffer, source);
    if (cliff_window_holds(distance)) {
        const int saved_errno = errno;
        struct detour detour;
        detour_plan(&detour, buffer, size, distance);
        const ssize_t result = NEXT(readv)(fd, detour.pieces, DETOUR_PIECES);
        if (source.kind != SOURCE_FILE || !was_refused(result, saved_errno))
            return backoff_record(fd, size, ATTEMPT_STEERED, detour_finish(&detour, result));
    }
    return backoff_record(fd, size, ATTEMPT_DECLINED, NEXT(read)(fd, buffer, size));
}

ssize_t steer_pread(int fd, void *buffer, size_t size, off_t offset)
{
    if (backoff_skips(fd, size))
        return backoff_record(fd, size, ATTEMPT_SKIPPED, NEXT(pread)(fd, buffer, size, offset));
    const size_t distance = distance_in_file(source_of(fd), buffer, offset);
    if (cliff_window_holds(distance)) {
        const int saved_errno = errno;
        struct detour detour;
        detour_plan(&detour, buffer, size, distance);
        const ssize_t result = NEXT(preadv)(fd, detour.pieces, DETOUR_PIECES, offset);
        if (!was_refused(result, saved_errno))
            return backoff_record(fd, size, ATTEMPT_STEERED, detour_finish(&detour, result));
    }
    return backoff_record(fd, size, ATTEMPT_DECLINED, NEXT(pread)(fd, buffer, size, offset));
}

ssize_t steer_recv(int fd, void *buffer, size_t size, int flags)
{
    if (backoff_skips(fd, size))
        return backoff_record(fd, size, ATTEMPT_SKIPPED, NEXT(recv)(fd, buffer, size, flags));
    struct detour detour;
    detour_plan(&detour, buffer, size, distance_between((uintptr_t)buffer, 0));
    struct msghdr message = {.msg_iov = detour.pieces, .msg_iovlen = DETOUR_PIECES};
    const ssize_t result = NEXT(recvmsg)(fd, &message, flags);
    return backoff_record(fd, size, ATTEMPT_STEERED, detour_finish(&detour, result));
}
