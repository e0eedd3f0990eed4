/* The copies and the fill. Neither looks up what it stands in for: another library's resolver may
 * call it when libc's own resolvers cannot run yet. */
#include "preload/profile/profiler.h"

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
EARLY void *move_bytes(void *dst, const void *src, size_t n)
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

EARLY static size_t large_bin(size_t size)
{
    const size_t top_bit = 63 - (size_t)__builtin_clzl(size);
    const size_t step = (size >> (top_bit - OCTAVE_BITS)) % (1 << OCTAVE_BITS);
    return (top_bit - EXACT_SIZE_BITS) << OCTAVE_BITS | step;
}

EARLY static int alignment_class(uintptr_t address)
{
    return __builtin_ctzl(address | 1 << (ALIGNMENT_CLASSES - 1));
}

/* A forward copy at a slow distance is slow only if glibc makes it with `rep movsb`. */
EARLY static void judge_copy(struct counts *counts, size_t distance, size_t size, uintptr_t caller)
{
    const size_t min = process.release->min, max = process.release->max;
    if (max && size >= min && size <= max)
        count_in_window(counts, KIND_COPY, size, caller);
    else
        ADD(counts->spared_bytes, size);
    if (next_memmove.origin == ORIGIN_GLIBC && max && size >= min &&
        (size <= max || size < process.tally->l2_bytes))
        count_cliff(counts, CURE_MEMCPY, distance, size);
}

EARLY static void count_copy(uintptr_t dst, uintptr_t src, size_t size, uintptr_t caller)
{
    struct counts *const counts = own_counts();
    if (!counts)
        return;
    if (size < EXACT_SIZES)
        ADD(counts->exact_sizes[size], 1);
    else
        add_call(&counts->large_sizes[large_bin(size)], size);

    const bool backward = dst - src < size; /* which glibc does with vectors */
    const bool overlap = backward || src - dst < size;
    ADD(counts->shapes[overlap][alignment_class(dst)][alignment_class(src)], 1);

    const size_t distance = distance_between(dst, src);
    if (!cliff_window_holds(distance))
        return;
    if (backward)
        ADD(counts->spared_bytes, size);
    else
        judge_copy(counts, distance, size, caller);
}

/* Always by memmove: glibc's memcpy allows overlap too, and programs rely on it. */
EARLY static char *copy(void *dst, const void *src, size_t n, uintptr_t caller)
{
    count_copy((uintptr_t)dst, (uintptr_t)src, n, caller);
    __typeof__(&memmove) const next = KNOWN_OR(memmove, move_bytes);
    if (n < FRESH_MIN_CALL)
        return next(dst, src, n);
    const long faults = faults_before(n);
    next(dst, src, n);
    count_fresh(WRITER_COPY, faults, n);
    return dst;
}

EARLY static void *fill(void *dst, int byte, size_t n)
{
    __typeof__(&memset) const next = KNOWN_OR(memset, fill_bytes);
    if (n < FRESH_MIN_CALL)
        return next(dst, byte, n);
    const long faults = faults_before(n);
    next(dst, byte, n);
    count_fresh(WRITER_FILL, faults, n);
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
