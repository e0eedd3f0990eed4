/* readv and writev, and their forms with an offset. */
#include "preload/profile/count.h"
#include "preload/profile/pass.h"

DEFINE_NEXT(readv);
DEFINE_NEXT(preadv);
DEFINE_NEXT(preadv2);
DEFINE_NEXT(writev);
DEFINE_NEXT(pwritev);
DEFINE_NEXT(pwritev2);

/* `flags` goes twice: libc takes it fifth, and Linux sixth, after a word that it ignores. */
#define TRANSFER(function, kind, offset, flags) \
    counted(kind, fd, pieces, count, offset,    \
            PASS(function, SYS_##function, fd, pieces, count, offset, flags, flags), CALLER)

EARLY static ssize_t counted(enum kind kind, int fd, const struct iovec *pieces, int count,
                             off_t offset, ssize_t result, uintptr_t caller)
{
    if (result > 0)
        count_transfer(
            &(struct transfer){kind, fd, pieces, count, (size_t)result, offset, 0, caller});
    return result;
}

STAND_IN ssize_t readv(int fd, const struct iovec *pieces, int count)
{
    return TRANSFER(readv, KIND_READ, AT_FILE_POSITION, 0);
}

STAND_IN ssize_t preadv(int fd, const struct iovec *pieces, int count, off_t offset)
{
    return TRANSFER(preadv, KIND_READ, offset, 0);
}

STAND_IN ssize_t preadv2(int fd, const struct iovec *pieces, int count, off_t offset, int flags)
{
    return TRANSFER(preadv2, KIND_READ, offset, flags);
}

STAND_IN ssize_t writev(int fd, const struct iovec *pieces, int count)
{
    return TRANSFER(writev, KIND_WRITE, AT_FILE_POSITION, 0);
}

STAND_IN ssize_t pwritev(int fd, const struct iovec *pieces, int count, off_t offset)
{
    return TRANSFER(pwritev, KIND_WRITE, offset, 0);
}

STAND_IN ssize_t pwritev2(int fd, const struct iovec *pieces, int count, off_t offset, int flags)
{
    return TRANSFER(pwritev2, KIND_WRITE, offset, flags);
}

/* An offset has 64 bits either way. */
STAND_IN_ALIAS(preadv64, preadv);
STAND_IN_ALIAS(preadv64v2, preadv2);
STAND_IN_ALIAS(pwritev64, pwritev);
STAND_IN_ALIAS(pwritev64v2, pwritev2);
