/* Copies that go past the cache at any size. */
#include "ifunc/x86/kernels.h"

#include <emmintrin.h>

/* A non-temporal store is fast only when it fills its line, and no ordinary store shares the line.
 * So the parts of lines at either end go through the cache, to the byte. */
void *smartcopy_stream(void *dst, const void *src, size_t n)
{
    const size_t head = -(uintptr_t)dst % LINE_BYTES;
    if (n < head + LINE_BYTES)
        return smartcopy_memcpy(dst, src, n);

    char *const to = dst;
    const char *const from = src;
    const size_t tail = (n - head) % LINE_BYTES;
    if (head)
        smartcopy_memcpy(to, from, head);
    if (tail) /* or the last store would hold up all later ones while its line arrives */
        __builtin_prefetch(to + n - 1, 1);
    KERNEL_PART(smartcopy_active_plan.kernel, stream_lines)
    (to + head, from + head, n - head - tail);
    if (tail)
        smartcopy_memcpy(to + n - tail, from + n - tail, tail);
    return dst;
}

void smartcopy_stream_fence(void)
{
    _mm_sfence();
}
