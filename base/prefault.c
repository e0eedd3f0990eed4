/* Prefaulting brings the pages that faults would have brought, and never asks for huge ones,
 * because both ways to ask do harm in memory that is not ours:
 * - MADV_HUGEPAGE splits the mapping for good, so that the program's own mremap fails.
 * - MADV_COLLAPSE waits for a worker on every CPU, which a real-time task can hold off for a
 *   second, and it ignores a NUMA policy that interleaves. */
#include "base/prefault.h"

#include "base/syscall.h"

/* Linux's number for MADV_POPULATE_WRITE, which headers before 5.14 lack. */
enum { POPULATE_WRITE = 23 };

/* The work goes in pieces, so that no call keeps other threads from mapping memory for long. */
enum { PIECE_PAGES = 512 };

static size_t page_bytes(void)
{
#ifdef __x86_64__
    return PAGE_BYTES;
#else
    return (size_t)sysconf(_SC_PAGESIZE);
#endif
}

static bool populate(uintptr_t start, size_t length)
{
    return raw_syscall(SYS_madvise, (long)start, (long)length, POPULATE_WRITE, 0, 0, 0) == 0;
}

/* Populates from the first absent page on: over present ones it would take as long as a copy.
 * False if the piece is not all writable memory, or Linux refuses. */
static bool prefault_piece(uintptr_t start, size_t pages, size_t page)
{
    unsigned char present[PIECE_PAGES]; /* in the low bit */
    if (raw_syscall(SYS_mincore, (long)start, (long)(pages * page), (long)present, 0, 0, 0) != 0)
        return false;
    for (size_t i = 0; i < pages; i++)
        if (!(present[i] & 1)) /* NOLINT(clang-analyzer-*): Linux wrote it */
            return populate(start + i * page, (pages - i) * page);
    return true;
}

void smartcopy_pages_prefault(void *dst, size_t n)
{
    uintptr_t last;
    if (!n || __builtin_add_overflow((uintptr_t)dst, n - 1, &last))
        return;
    const size_t page = page_bytes(), end = last / page + 1;
    for (size_t at = (uintptr_t)dst / page; at < end; at += PIECE_PAGES)
        if (!prefault_piece(at * page, smaller(end - at, PIECE_PAGES), page))
            return;
}

bool smartcopy_pages_prefault_pays(void)
{
    return populate(0, 0);
}
