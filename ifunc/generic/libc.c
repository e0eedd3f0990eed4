/* The public routines where there is no cliff and no kernel of ours: libc does the work. */
#include "ifunc/pieces.h"

#include <smartcopy.h>
#include <stdatomic.h>
#include <string.h>

void *(smartcopy_memmove)(void *dst, const void *src, size_t n)
{
    return n ? memmove(dst, src, n) : dst; /* libc's may not be given NULL */
}

void *(smartcopy_memcpy)(void *dst, const void *src, size_t n)
    __attribute__((alias("smartcopy_memmove")));
void *(smartcopy_stream)(void *dst, const void *src, size_t n)
    __attribute__((alias("smartcopy_memmove")));

void *(smartcopy_mempcpy)(void *dst, const void *src, size_t n)
{
    return n ? (char *)memmove(dst, src, n) + n : dst;
}

void *(smartcopy_memset)(void *dst, int byte, size_t n)
{
    return n ? memset(dst, byte, n) : dst;
}

size_t smartcopy_gather(void *dst, size_t capacity, const struct iovec *pieces, size_t count)
{
    return pieces_join(dst, capacity, pieces, count);
}

void smartcopy_stream_fence(void)
{
    atomic_thread_fence(memory_order_release);
}
