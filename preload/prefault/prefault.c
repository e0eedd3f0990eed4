/* Before a large read of a regular file, prefaults as much of the buffer as the file will fill.
 * The call itself goes on unchanged. */
#include "base/prefault.h"

#include "base/note.h"
#include "ifunc/tunables.h"
#include "preload/common/reads.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <sys/stat.h>

/* The most that Linux gives to one read. */
#define READ_MAX (2 * GIB - PAGE_BYTES)

/* In place of an offset: wherever the descriptor stands. pread refuses it. */
enum { CURRENT_OFFSET = -1 };

/* Nothing is prefaulted until the constructor has run, so libc is within reach whenever it is. */
__attribute__((used)) size_t smartcopy_read_prefault_min = PLAN_NEVER;
NOTE(NOTE_PREFAULT_MIN, smartcopy_read_prefault_min);

__attribute__((constructor)) static void configure(void)
{
    struct cpu cpu;
    smartcopy_cpu_detect(&cpu);
    const struct tunables tunables =
        smartcopy_tunables_parse(secure_getenv(TUNABLES_VARIABLE), &cpu, NULL, NULL);
    const size_t min = tunables.given[TUNABLE_PREFAULT_MIN] ? tunables.value[TUNABLE_PREFAULT_MIN]
                                                            : PREFAULT_SUGGESTED_MIN;
    /* A file in /sys claims to hold a page, whatever it holds. */
    smartcopy_read_prefault_min = larger(min, PAGE_BYTES + 1);
}

/* Not a size such as -1, which no read takes, and which would reach even "never". */
EARLY static bool is_large(size_t size)
{
    return __builtin_expect(size >= smartcopy_read_prefault_min && size <= PTRDIFF_MAX, 0);
}

/* How much a regular file has to give from `offset`; 0 for all else. */
static size_t bytes_left(int fd, off_t offset)
{
    struct stat status = {0};
    raw_syscall(SYS_fstat, fd, (long)&status, 0, 0, 0, 0);
    if (!S_ISREG(status.st_mode) || !is_large((size_t)status.st_size))
        return 0;
    if (raw_syscall(SYS_fcntl, fd, F_GETFL, 0, 0, 0, 0) & (O_WRONLY | O_PATH))
        return 0;
    if (offset == CURRENT_OFFSET)
        offset = raw_syscall(SYS_lseek, fd, 0, SEEK_CUR, 0, 0, 0);
    return offset >= 0 && offset < status.st_size ? (size_t)(status.st_size - offset) : 0;
}

__attribute__((noinline)) static void prefault_for(int fd, void *buffer, size_t size, off_t offset)
{
    const size_t filled = smaller(size, bytes_left(fd, offset));
    if (is_large(filled))
        smartcopy_pages_prefault(buffer, filled);
}

/* What the stream has read ahead comes on top, and is left to fault. */
__attribute__((noinline)) static void prefault_for_stream(FILE *stream, void *buffer, size_t size)
{
    const int error = errno;
    const int fd = fileno_unlocked(stream);
    errno = error;
    if (fd >= 0 && __freadable(stream) && !__fpending(stream))
        prefault_for(fd, buffer, size, CURRENT_OFFSET);
}

READ_HOOK ssize_t on_read(int fd, void *buffer, size_t size)
{
    if (is_large(size))
        prefault_for(fd, buffer, smaller(size, READ_MAX), CURRENT_OFFSET);
    return pass_read(fd, buffer, size);
}

READ_HOOK ssize_t on_pread(int fd, void *buffer, size_t size, off_t offset, struct next *name)
{
    if (is_large(size) && offset >= 0)
        prefault_for(fd, buffer, smaller(size, READ_MAX), offset);
    return pass_pread(fd, buffer, size, offset, name);
}

READ_HOOK size_t on_fread(void *data, size_t size, size_t count, FILE *stream, bool locking)
{
    size_t bytes;
    if (!__builtin_mul_overflow(size, count, &bytes) && is_large(bytes))
        prefault_for_stream(stream, data, bytes);
    return pass_fread(data, size, count, stream, locking);
}
