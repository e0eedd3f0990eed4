#include "preload/profile/fresh.h"

#include "base/prefault.h"
#include "preload/common/libc.h"
#include "preload/common/next.h"
#include "preload/profile/attach.h"
#include "preload/profile/count.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAGES_AT_ONCE = 512 };

EARLY static size_t absent_bytes(uintptr_t start, size_t size)
{
    size_t absent = 0;
    for (size_t length; size; start += length, size -= length) {
        const size_t lead = start % PAGE_BYTES;
        length = smaller(size, PAGES_AT_ONCE * PAGE_BYTES - lead);
        unsigned char present[PAGES_AT_ONCE];
        if (raw_syscall(SYS_mincore, (long)(start - lead), (long)(lead + length), (long)present, 0,
                        0, 0))
            break;
        for (size_t at = 0; at < lead + length; at += PAGE_BYTES)
            /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): Linux filled it */
            if (!(present[at / PAGE_BYTES] & 1))
                absent += smaller(at + PAGE_BYTES, lead + length) - larger(at, lead);
    }
    return absent;
}

EARLY static long faults_so_far(void)
{
    struct rusage usage;
    usage.ru_minflt = 0;
    raw_syscall(SYS_getrusage, RUSAGE_THREAD, (long)&usage, 0, 0, 0, 0);
    return usage.ru_minflt;
}

EARLY struct fresh fresh_before(void *dst, size_t size)
{
    const size_t bytes =
        size >= FRESH_MIN_CALL && own_counts() ? absent_bytes((uintptr_t)dst, size) : 0;
    return (struct fresh){bytes, bytes ? faults_so_far() : 0};
}

EARLY static size_t bytes_left(int fd, off_t offset)
{
    struct stat file;
    file.st_mode = 0;
    raw_syscall(SYS_fstat, fd, (long)&file, 0, 0, 0, 0);
    if (!S_ISREG(file.st_mode))
        return 0;
    if (offset == AT_FILE_POSITION)
        offset = raw_syscall(SYS_lseek, fd, 0, SEEK_CUR, 0, 0, 0);
    return offset >= 0 && offset < file.st_size ? (size_t)(file.st_size - offset) : 0;
}

EARLY struct fresh fresh_before_read(int fd, void *dst, size_t size, off_t offset)
{
    const size_t left = size >= FRESH_MIN_CALL && own_counts() ? bytes_left(fd, offset) : 0;
    return fresh_before(dst, smaller(size, left));
}

EARLY void count_fresh(enum writer writer, struct fresh before, size_t written)
{
    const size_t bytes = smaller(before.bytes, written);
    struct counts *const counts = bytes ? own_counts() : NULL;
    if (!counts)
        return;
    ADD(counts->fresh_bytes[writer], bytes);
    /* Few faults mean that the program had huge pages already. */
    if (written >= PREFAULT_SUGGESTED_MIN)
        ADD(counts->prefault_bytes,
            smaller(bytes, (size_t)(faults_so_far() - before.faults) * PAGE_BYTES));
}
