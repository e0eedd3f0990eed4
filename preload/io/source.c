#include "preload/io/source.h"

#include "base/bytes.h"
#include "preload/common/libc.h"
#include "preload/common/next.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <sys/syscall.h>

/* Of a device number. Unless it is inlined, major() is a function that musl lacks. */
enum { MAJOR_BITS = 0xfff00 };

DEFINE_NEXT(fstat);

/* Devices and the files of /proc and /sys may take each piece of a vector for a read of its own.
 * Those files claim a size of at most a page, or blocks smaller than one. */
static struct source classify(mode_t mode, off_t size, long block_size)
{
    if (S_ISFIFO(mode) || S_ISSOCK(mode))
        return (struct source){SOURCE_PIPE_OR_SOCKET, 0};
    const bool is_file = S_ISREG(mode) && size > PAGE_BYTES && block_size >= PAGE_BYTES;
    return (struct source){is_file ? SOURCE_FILE : SOURCE_OTHER, size};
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

/* On FUSE or NFS, fstat may ask the server after every read. statx can be told not to, but a filter
 * is likelier to forbid it. So we change to it on meeting a file that lies on no disk. */
static atomic_bool met_diskless_file;

/* Out of line, so that the status is off the stack again during the read. */
__attribute__((noinline)) struct source source_of(int fd)
{
    /* NOLINTBEGIN(clang-analyzer-core.*): Linux fills them */
    if (atomic_load_explicit(&met_diskless_file, memory_order_relaxed)) {
        struct statx cached;
        if (raw_syscall(SYS_statx, fd, (long)"", AT_EMPTY_PATH | AT_STATX_DONT_SYNC,
                        STATX_TYPE | STATX_SIZE, (long)&cached, 0) == 0)
            return classify(cached.stx_mode, (off_t)cached.stx_size, cached.stx_blksize);
    }
    struct stat status;
    if (!get_status(fd, &status))
        return (struct source){SOURCE_OTHER, 0};
    const struct source source = classify(status.st_mode, status.st_size, status.st_blksize);
    if (source.kind == SOURCE_FILE && !(status.st_dev & MAJOR_BITS))
        atomic_store_explicit(&met_diskless_file, true, memory_order_relaxed);
    return source;
    /* NOLINTEND(clang-analyzer-core.*) */
}
