#include "preload/io/steer.h"

#include "preload/common/libc.h"
#include "preload/common/next.h"
#include "preload/io/backoff.h"
#include "preload/io/detour.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

DEFINE_NEXT(read);
DEFINE_NEXT(readv);
DEFINE_NEXT(pread);
DEFINE_NEXT(pread64);
DEFINE_NEXT(preadv);
DEFINE_NEXT(recv);
DEFINE_NEXT(recvmsg);
DEFINE_NEXT(fstat);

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

/* By the system call that this glibc's loader has used already, so that a seccomp filter which the
 * process inherited allows it. Before 2.33 there is no function of that name. */
static bool get_status(int fd, struct stat *status)
{
    if (!next_known(&next_fstat) || !next_is_glibcs(&next_fstat))
        return raw_syscall(SYS_fstat, fd, (long)status, 0, 0, 0, 0) == 0;
    const int saved_errno = errno;
    const bool known = NEXT(fstat)(fd, status) == 0;
    errno = saved_errno;
    return known;
}

enum source { SOURCE_FILE, SOURCE_PIPE_OR_SOCKET, SOURCE_OTHER };

/* Devices and the files of /proc and /sys may take each piece of a vector for a read of its own.
 * Those files claim a size of at most a page, or blocks smaller than one. Out of line, so that the
 * status is off the stack again during the read. */
__attribute__((noinline)) static enum source source_of(int fd)
{
    struct stat status;
    if (!get_status(fd, &status))
        return SOURCE_OTHER;
    /* NOLINTBEGIN(clang-analyzer-core.*): Linux has filled it */
    if (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode))
        return SOURCE_PIPE_OR_SOCKET;
    return S_ISREG(status.st_mode) && status.st_size > PAGE_BYTES && status.st_blksize >= PAGE_BYTES
               ? SOURCE_FILE
               : SOURCE_OTHER;
    /* NOLINTEND(clang-analyzer-core.*) */
}

/* The distance of a read, or 0 if it is to be left alone. Where the data of a pipe or a socket lies
 * cannot be known; it mostly starts on a page. */
static size_t distance_of_read(int fd, const void *buffer, enum source source)
{
    const long offset =
        source == SOURCE_FILE ? raw_syscall(SYS_lseek, fd, 0, SEEK_CUR, 0, 0, 0) : 0;
    if (source == SOURCE_OTHER || offset < 0)
        return 0;
    return distance_between((uintptr_t)buffer, (uint64_t)offset);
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
    const enum source source = source_of(fd);
    const size_t distance = distance_of_read(fd, buffer, source);
    if (cliff_window_holds(distance)) {
        const int saved_errno = errno;
        struct detour detour;
        detour_plan(&detour, buffer, size, distance);
        const ssize_t result = NEXT(readv)(fd, detour.pieces, DETOUR_PIECES);
        if (source != SOURCE_FILE || !was_refused(result, saved_errno))
            return backoff_record(fd, size, ATTEMPT_STEERED, detour_finish(&detour, result));
    }
    return backoff_record(fd, size, ATTEMPT_DECLINED, NEXT(read)(fd, buffer, size));
}

ssize_t steer_pread(int fd, void *buffer, size_t size, off_t offset)
{
    if (backoff_skips(fd, size))
        return backoff_record(fd, size, ATTEMPT_SKIPPED, NEXT(pread)(fd, buffer, size, offset));
    if (source_of(fd) == SOURCE_FILE) {
        const int saved_errno = errno;
        struct detour detour;
        detour_plan(&detour, buffer, size, distance_between((uintptr_t)buffer, (uint64_t)offset));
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
