#include "base/pages.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

size_t smartcopy_page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static void *out_of_memory(void)
{
    errno = ENOMEM;
    return NULL;
}

static bool advise_pages(void *start, size_t length, int advice)
{
    const int error = errno;
    const bool taken = madvise(start, length, advice) == 0;
    errno = error;
    return taken;
}

/* For all of it: advice for a part would split the mapping, and mremap takes only one. A refusal is
 * harmless, since small pages serve. */
void *smartcopy_pages_advise_huge(void *start, size_t length)
{
    if (length >= HUGE_PAGE_BYTES)
        advise_pages(start, length, MADV_HUGEPAGE);
    return start;
}

void smartcopy_pages_advise_small(void *start, size_t length)
{
    advise_pages(start, length, MADV_NOHUGEPAGE);
}

bool smartcopy_pages_drop(void *start, size_t length)
{
    return advise_pages(start, length, MADV_DONTNEED);
}

void *smartcopy_pages_map_unadvised(size_t length)
{
    /* Only from 6.7 does Linux align an anonymous mapping to a huge page by itself. */
    const size_t spare = length < HUGE_PAGE_BYTES ? 0 : HUGE_PAGE_BYTES;
    char *const area =
        mmap(NULL, length + spare, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (area == MAP_FAILED)
        return out_of_memory();
    const size_t before = spare ? padding_to((uintptr_t)area, HUGE_PAGE_BYTES) : 0;
    smartcopy_pages_unmap(area, before);
    smartcopy_pages_unmap(area + before + length, spare - before);
    return area + before;
}

void *smartcopy_pages_map(size_t length)
{
    void *const start = smartcopy_pages_map_unadvised(length);
    return start ? smartcopy_pages_advise_huge(start, length) : NULL;
}

void *smartcopy_pages_remap(void *start, size_t length, size_t new_length)
{
    void *const moved = mremap(start, length, new_length, MREMAP_MAYMOVE);
    return moved == MAP_FAILED ? out_of_memory() : smartcopy_pages_advise_huge(moved, new_length);
}

void smartcopy_pages_unmap(void *start, size_t length)
{
    const int error = errno;
    if (length)
        (void)munmap(start, length);
    errno = error;
}
