/* MADV_HUGEPAGE would be the simple way, but it splits the mapping and outlives the block: the
 * program's own mremap then fails. MADV_COLLAPSE and MADV_POPULATE_WRITE leave no mark. */
#include "base/prefault.h"

#include "base/syscall.h"

#include <fcntl.h>
#include <stdbool.h>

/* Linux's numbers, which older headers lack: from 5.14 and 6.1. */
enum { POPULATE_WRITE = 23, COLLAPSE = 25 };

enum { PIECE_PAGES = HUGE_PAGE_BYTES / PAGE_BYTES };

static bool advise(uintptr_t start, size_t length, int advice)
{
    return raw_syscall(SYS_madvise, (long)start, (long)length, advice, 0) == 0;
}

static bool in_madvise_mode(void)
{
    char text[64];
    const long fd =
        raw_syscall(SYS_openat, AT_FDCWD, (long)"/sys/kernel/mm/transparent_hugepage/enabled",
                    O_RDONLY | O_CLOEXEC, 0);
    if (fd < 0)
        return false;
    const long length = raw_syscall(SYS_read, fd, (long)text, sizeof text, 0);
    raw_syscall(SYS_close, fd, 0, 0, 0);
    for (long i = 1; i < length; i++)
        if (text[i - 1] == '[')
            return text[i] == 'm';
    return false;
}

void smartcopy_pages_prefault(void *dst, size_t n)
{
    uintptr_t at = (uintptr_t)dst & -(uintptr_t)PAGE_BYTES, end;
    if (!n || __builtin_add_overflow((uintptr_t)dst, n, &end))
        return;
    end += padding_to(end, PAGE_BYTES);
    for (size_t length; at < end; at += length) {
        unsigned char present[PIECE_PAGES];
        length = smaller(end - at, HUGE_PAGE_BYTES - at % HUGE_PAGE_BYTES);
        if (raw_syscall(SYS_mincore, (long)at, (long)length, (long)present, 0) != 0)
            return;
        if (present[length / PAGE_BYTES / 2] & 1)
            continue;
        if (length == HUGE_PAGE_BYTES && advise(at, PAGE_BYTES, POPULATE_WRITE) &&
            in_madvise_mode() && advise(at, length, COLLAPSE))
            continue;
        if (!advise(at, length, POPULATE_WRITE))
            return;
    }
}
