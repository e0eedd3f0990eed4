/* read, pread and fread. */
#include "preload/common/reads.h"

#include "preload/profile/count.h"
#include "preload/profile/fresh.h"
#include "preload/profile/streams.h"

READ_HOOK ssize_t counted(int fd, void *buffer, off_t offset, struct fresh fresh, ssize_t result)
{
    count_fresh(WRITER_READ, fresh, result > 0 ? (size_t)result : 0);
    return count_plain(KIND_READ, fd, buffer, offset, result, CALLER);
}

READ_HOOK ssize_t on_read(int fd, void *buffer, size_t size)
{
    const struct fresh fresh = fresh_before_read(fd, buffer, size, AT_FILE_POSITION);
    return counted(fd, buffer, AT_FILE_POSITION, fresh, pass_read(fd, buffer, size));
}

READ_HOOK ssize_t on_pread(int fd, void *buffer, size_t size, off_t offset, struct next *name)
{
    const struct fresh fresh = fresh_before_read(fd, buffer, size, offset);
    return counted(fd, buffer, offset, fresh, pass_pread(fd, buffer, size, offset, name));
}

EARLY static size_t read_bytes(const void *data, size_t size, FILE *stream, bool locking)
{
    return pass_fread((void *)data, 1, size, stream, locking);
}

READ_HOOK size_t on_fread(void *data, size_t size, size_t count, FILE *stream, bool locking)
{
    return stream_move(KIND_READ, read_bytes, data, size, count, stream, locking, CALLER);
}
