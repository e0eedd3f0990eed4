#include "base/pages.h"

#include <errno.h>
#include <sys/mman.h>

bool smartcopy_pages_advise(void *start, size_t length, int advice)
{
    const int error = errno;
    const bool taken = madvise(start, length, advice) == 0;
    errno = error;
    return taken;
}

void *smartcopy_pages_map(size_t length)
{
    /* Only from 6.7 does Linux align an anonymous mapping to a huge page by itself. */
    const size_t spare = length < HUGE_PAGE_BYTES ? 0 : HUGE_PAGE_BYTES;
    char *const area =
        mmap(NULL, length + spare, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (area == MAP_FAILED)
        return NULL;
    const size_t before = spare ? padding_to((uintptr_t)area, HUGE_PAGE_BYTES) : 0;
    smartcopy_pages_unmap(area, before);
    smartcopy_pages_unmap(area + before + length, spare - before);
    return area + before;
}

void *smartcopy_pages_remap(void *start, size_t length, size_t new_length)
{
    void *const moved = mremap(start, length, new_length, MREMAP_MAYMOVE);
    return moved == MAP_FAILED ? NULL : moved;
}

void smartcopy_pages_unmap(void *start, size_t length)
{
    const int error = errno;
    if (length)
        (void)munmap(start, length);
    errno = error;
}
