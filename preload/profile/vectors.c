/* readv and writev, and their forms with an offset. Each is passed on under its own name, since a
 * preload behind may define one by another. */
#include "preload/profile/count.h"
#include "preload/profile/pass.h"

EARLY static ssize_t counted(enum kind kind, int fd, const struct iovec *pieces, int count,
                             off_t offset, ssize_t result, uintptr_t caller)
{
    if (result > 0)
        count_transfer(
            &(struct transfer){kind, fd, pieces, count, (size_t)result, offset, 0, caller});
    return result;
}

/* `flags` goes twice: libc takes it fifth, and Linux sixth, after a word that it ignores. */
#define TRANSFER(function, call, kind, offset, flags, ...)                                  \
    DEFINE_NEXT(function);                                                                  \
    STAND_IN ssize_t function(int fd, const struct iovec *pieces, __VA_ARGS__)              \
    {                                                                                       \
        return counted(kind, fd, pieces, count, offset,                                     \
                       PASS(function, SYS_##call, fd, pieces, count, offset, flags, flags), \
                       CALLER);                                                             \
    }

TRANSFER(readv, readv, KIND_READ, AT_FILE_POSITION, 0, int count)
TRANSFER(preadv, preadv, KIND_READ, offset, 0, int count, off_t offset)
TRANSFER(preadv64, preadv, KIND_READ, offset, 0, int count, off_t offset)
TRANSFER(preadv2, preadv2, KIND_READ, offset, flags, int count, off_t offset, int flags)
TRANSFER(preadv64v2, preadv2, KIND_READ, offset, flags, int count, off_t offset, int flags)
TRANSFER(writev, writev, KIND_WRITE, AT_FILE_POSITION, 0, int count)
TRANSFER(pwritev, pwritev, KIND_WRITE, offset, 0, int count, off_t offset)
TRANSFER(pwritev64, pwritev, KIND_WRITE, offset, 0, int count, off_t offset)
TRANSFER(pwritev2, pwritev2, KIND_WRITE, offset, flags, int count, off_t offset, int flags)
TRANSFER(pwritev64v2, pwritev2, KIND_WRITE, offset, flags, int count, off_t offset, int flags)
