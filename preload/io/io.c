/* libsmartcopy-io.so keeps Linux's copy out of the cliff's window in large reads of regular files.
 * This file picks out the calls that may be in the window, from their arguments alone. */
#include "preload/common/reads.h"
#include "preload/io/steer.h"
#include "preload/io/stream.h"

/* To learn the file's offset would take a system call, so we guess that it starts a page. */
READ_HOOK ssize_t on_read(int fd, void *buffer, size_t size)
{
    return may_steer(buffer, size, 0) ? steer_read(fd, buffer, size, CURRENT_OFFSET)
                                      : pass_read(fd, buffer, size);
}

READ_HOOK ssize_t on_pread(int fd, void *buffer, size_t size, off_t offset, struct next *name)
{
    return may_steer(buffer, size, offset) ? steer_read(fd, buffer, size, offset)
                                           : pass_pread(fd, buffer, size, offset, name);
}

READ_HOOK size_t on_fread(void *data, size_t size, size_t count, FILE *stream, bool locking)
{
    size_t bytes;
    if (!__builtin_mul_overflow(size, count, &bytes) && may_steer_stream(data, bytes, stream))
        return steer_fread(data, size, count, stream, locking);
    return pass_fread(data, size, count, stream, locking);
}
