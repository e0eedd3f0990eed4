/* Prefaulting brings the pages that faults would have brought, and never asks for huge ones,
 * because both ways to ask do harm in memory that is not ours:
 * - MADV_HUGEPAGE splits the mapping for good, so that the program's own mremap fails.
 * - MADV_COLLAPSE waits for a worker on every CPU, which a real-time task can hold off for a
 *   second, and it ignores a NUMA policy that interleaves. */
#include "base/prefault.h"

#include "base/machine.h"

/* The work goes in pieces, so that no call keeps other threads from mapping memory for long. */
enum { PIECE_PAGES = 512 };

static bool populate(uintptr_t start, size_t length)
{
    return raw_syscall(SYS_madvise, (long)start, (long)length, POPULATE_WRITE, 0, 0, 0) == 0;
}

/* REFUSED also where the piece is not all writable memory. */
enum outcome { REFUSED, WAS_PRESENT, POPULATED };

static bool find_present(uintptr_t start, size_t length, unsigned char *present)
{
    return raw_syscall(SYS_mincore, (long)start, (long)length, (long)present, 0, 0, 0) == 0;
}

/* Populates from the first absent page on: over present ones it would take as long as a copy.
 * NOLINTBEGIN(clang-analyzer-*): Linux writes `present` */
static enum outcome prefault_piece(uintptr_t start, size_t pages, size_t page, bool by_sample)
{
    unsigned char present[PIECE_PAGES]; /* in the low bit */
    if (by_sample && find_present(start + pages / 2 * page, page, present) && present[0] & 1)
        return WAS_PRESENT;
    if (!find_present(start, pages * page, present))
        return REFUSED;
    for (size_t i = 0; i < pages; i++)
        if (!(present[i] & 1))
            return populate(start + i * page, (pages - i) * page) ? POPULATED : REFUSED;
    return WAS_PRESENT;
}
/* NOLINTEND(clang-analyzer-*) */

static enum outcome prefault_range(void *dst, size_t n, bool by_sample)
{
    uintptr_t last;
    if (!n || __builtin_add_overflow((uintptr_t)dst, n - 1, &last))
        return REFUSED;
    const size_t page = page_bytes(), end = last / page + 1;
    enum outcome outcome = WAS_PRESENT;
    for (size_t at = (uintptr_t)dst / page; at < end && outcome != REFUSED; at += PIECE_PAGES)
        outcome = prefault_piece(at * page, smaller(end - at, PIECE_PAGES), page, by_sample);
    return outcome;
}

bool smartcopy_pages_prefault(void *dst, size_t n)
{
    return prefault_range(dst, n, true) == POPULATED;
}

void smartcopy_pages_prefault_all(void *dst, size_t n)
{
    prefault_range(dst, n, false);
}

bool smartcopy_pages_prefault_pays(void)
{
    return populate(0, 0);
}
