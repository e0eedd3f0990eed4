/* write, pwrite and fwrite. */
#include "preload/profile/count.h"
#include "preload/profile/pass.h"
#include "preload/profile/streams.h"

#include <unistd.h>

#undef fwrite_unlocked

DEFINE_NEXT(write);
DEFINE_NEXT(pwrite);
DEFINE_NEXT(pwrite64);
DEFINE_NEXT(fwrite);
DEFINE_NEXT(fwrite_unlocked);

STAND_IN ssize_t write(int fd, const void *buffer, size_t size)
{
    const ssize_t result = PASS(write, SYS_write, fd, buffer, size, 0, 0, 0);
    return count_plain(KIND_WRITE, fd, buffer, AT_FILE_POSITION, result, CALLER);
}

STAND_IN ssize_t pwrite(int fd, const void *buffer, size_t size, off_t offset)
{
    const ssize_t result = PASS(pwrite, SYS_pwrite64, fd, buffer, size, offset, 0, 0);
    return count_plain(KIND_WRITE, fd, buffer, offset, result, CALLER);
}

/* Not an alias, since a preload behind may define one by the other. */
STAND_IN ssize_t pwrite64(int fd, const void *buffer, size_t size, off_t offset)
{
    const ssize_t result = PASS(pwrite64, SYS_pwrite64, fd, buffer, size, offset, 0, 0);
    return count_plain(KIND_WRITE, fd, buffer, offset, result, CALLER);
}

EARLY static size_t write_bytes(const void *data, size_t size, FILE *stream, bool locking)
{
    __typeof__(&fwrite) const next = locking ? NEXT(fwrite) : NEXT(fwrite_unlocked);
    return next ? next(data, 1, size, stream) : raw_fwrite(data, size, stream);
}

STAND_IN size_t fwrite(const void *data, size_t size, size_t count, FILE *stream)
{
    return stream_move(KIND_WRITE, write_bytes, data, size, count, stream, true, CALLER);
}

STAND_IN size_t fwrite_unlocked(const void *data, size_t size, size_t count, FILE *stream)
{
    return stream_move(KIND_WRITE, write_bytes, data, size, count, stream, false, CALLER);
}
