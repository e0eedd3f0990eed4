/* The parts of smartcopy_gather that every architecture shares. */
#ifndef IFUNC_PIECES_H
#define IFUNC_PIECES_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/uio.h>

/* The sum of their sizes, or SIZE_MAX if that overflows. */
static inline size_t pieces_size(const struct iovec *pieces, size_t count)
{
    size_t sum = 0;
    for (size_t i = 0; i < count; i++)
        if (__builtin_add_overflow(sum, pieces[i].iov_len, &sum))
            return SIZE_MAX;
    return sum;
}

/* smartcopy_gather by libc's memcpy, which touches no other byte and which sanitizers see into. */
static inline size_t pieces_join(char *dst, size_t capacity, const struct iovec *pieces,
                                 size_t count)
{
    const size_t sum = pieces_size(pieces, count);
    if (sum > capacity || sum == SIZE_MAX)
        return sum;
    for (size_t i = 0, at = 0; i < count; at += pieces[i++].iov_len)
        if (pieces[i].iov_len)
            memcpy(dst + at, pieces[i].iov_base, pieces[i].iov_len);
    return sum;
}

#endif
