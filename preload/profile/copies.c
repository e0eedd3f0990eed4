/* The copies and the fill. Neither looks up what it stands in for: another library's resolver may
 * call it when libc's own resolvers cannot run yet. */
#include "preload/common/libc.h"
#include "preload/common/next.h"
#include "preload/profile/count.h"
#include "preload/profile/fresh.h"

#include <string.h>

void *__memcpy_chk(void *dst, const void *src, size_t n, size_t room);
void *__mempcpy_chk(void *dst, const void *src, size_t n, size_t room);
void *__memset_chk(void *dst, int byte, size_t n, size_t room);

DEFINE_NEXT(memmove);
DEFINE_NEXT(memset);

#define KNOWN_OR(function, fallback)                                                      \
    (next_known(&next_##function) ? (__typeof__(&(function)))next_known(&next_##function) \
                                  : (fallback))

/* Being volatile, these loops cannot become calls to memcpy or memset. */
EARLY static void *move_bytes(void *dst, const void *src, size_t n)
{
    volatile char *const to = dst;
    const volatile char *const from = src;
    if ((uintptr_t)dst - (uintptr_t)src >= n)
        for (size_t i = 0; i < n; i++)
            to[i] = from[i];
    else
        while (n--)
            to[n] = from[n];
    return dst;
}

EARLY static void *fill_bytes(void *dst, int byte, size_t n)
{
    for (volatile char *const to = dst; n--;)
        to[n] = (char)byte;
    return dst;
}

/* Always by memmove: glibc's memcpy allows overlap too, and programs rely on it. */
EARLY static char *copy(void *dst, const void *src, size_t n, uintptr_t caller)
{
    count_copy((uintptr_t)dst, (uintptr_t)src, n, caller);
    __typeof__(&memmove) const next = KNOWN_OR(memmove, move_bytes);
    if (n < FRESH_MIN_CALL)
        return next(dst, src, n);
    const struct fresh fresh = fresh_before(dst, n);
    next(dst, src, n);
    count_fresh(WRITER_COPY, fresh, n);
    return dst;
}

EARLY static void *fill(void *dst, int byte, size_t n)
{
    __typeof__(&memset) const next = KNOWN_OR(memset, fill_bytes);
    if (n < FRESH_MIN_CALL)
        return next(dst, byte, n);
    const struct fresh fresh = fresh_before(dst, n);
    next(dst, byte, n);
    count_fresh(WRITER_FILL, fresh, n);
    return dst;
}

STAND_IN void *memcpy(void *dst, const void *src, size_t n)
{
    return copy(dst, src, n, CALLER);
}

STAND_IN void *mempcpy(void *dst, const void *src, size_t n)
{
    return copy(dst, src, n, CALLER) + n;
}

STAND_IN void *__memcpy_chk(void *dst, const void *src, size_t n, size_t room)
{
    check_room(n, room);
    return copy(dst, src, n, CALLER);
}

STAND_IN void *__mempcpy_chk(void *dst, const void *src, size_t n, size_t room)
{
    check_room(n, room);
    return copy(dst, src, n, CALLER) + n;
}

STAND_IN_ALIAS(memmove, memcpy);
STAND_IN_ALIAS(__mempcpy, mempcpy);
STAND_IN_ALIAS(__memmove_chk, __memcpy_chk);

STAND_IN void *memset(void *dst, int byte, size_t n)
{
    return fill(dst, byte, n);
}

STAND_IN void *__memset_chk(void *dst, int byte, size_t n, size_t room)
{
    check_room(n, room);
    return fill(dst, byte, n);
}
