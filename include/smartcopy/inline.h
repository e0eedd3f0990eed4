/* Part of <smartcopy.h>, and no interface: names that end in _ may change in any release. */
#ifndef SMARTCOPY_H
#error "include <smartcopy.h> instead"
#endif

#include <stdint.h>

/* Not static, which a C99 inline function could not call. */
#define SMARTCOPY_INLINE_ extern __inline__ __attribute__((__gnu_inline__, __always_inline__))
#define SMARTCOPY_INLINE_MAX_ 256

#ifdef __cplusplus
#define SMARTCOPY_CAST_(type, value) static_cast<type>(value)
#else
#define SMARTCOPY_CAST_(type, value) ((type)(value))
#endif

#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
#define SMARTCOPY_SANITIZED_ 1
#elif defined __has_feature
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer) || \
    __has_feature(memory_sanitizer)
#define SMARTCOPY_SANITIZED_ 1
#endif
#endif

#if !defined _FORTIFY_SOURCE || _FORTIFY_SOURCE < 1 || !defined __GLIBC__
#define SMARTCOPY_ROOM_(dst) SIZE_MAX
#elif _FORTIFY_SOURCE >= 3 && (__GNUC__ >= 12 || defined __clang__)
#define SMARTCOPY_ROOM_(dst) __builtin_dynamic_object_size(dst, 0)
#else
#define SMARTCOPY_ROOM_(dst) __builtin_object_size(dst, 0)
#endif

/* Left to itself a compiler may make a call or a `rep movsb` of a constant size, so the moves are
 * spelled out: all the loads, then all the stores, the last of each ending where the buffer does.
 * A copy's `step` is 1. A fill's is 0, so that every piece comes from the same pattern. */
/* clang-format off */
#define SMARTCOPY_PLACE_(T, i) (sizeof(T) * ((i) + 1) < n ? sizeof(T) * (i) : n - sizeof(T))
#define SMARTCOPY_DECLARE_(T, i) T piece##i;
#define SMARTCOPY_LOAD_(T, i) \
    if (n > sizeof(T) * (i)) \
        __builtin_memcpy(&piece##i, src + step * SMARTCOPY_PLACE_(T, i), sizeof(T));
#define SMARTCOPY_STORE_(T, i) \
    if (n > sizeof(T) * (i)) __builtin_memcpy(dst + SMARTCOPY_PLACE_(T, i), &piece##i, sizeof(T));
#define SMARTCOPY_TWO_(F, T) F(T, 0) F(T, 1)
#define SMARTCOPY_SIXTEEN_(F, T) \
    F(T, 0) F(T, 1) F(T, 2) F(T, 3) F(T, 4) F(T, 5) F(T, 6) F(T, 7) \
    F(T, 8) F(T, 9) F(T, 10) F(T, 11) F(T, 12) F(T, 13) F(T, 14) F(T, 15)
#define SMARTCOPY_PIECES_(name, EACH, T) \
    SMARTCOPY_INLINE_ void name(char *dst, const char *src, size_t step, size_t n) \
    { EACH(SMARTCOPY_DECLARE_, T) EACH(SMARTCOPY_LOAD_, T) EACH(SMARTCOPY_STORE_, T) }
/* clang-format on */

typedef uint64_t smartcopy_vector_ __attribute__((__vector_size__(16)));
SMARTCOPY_PIECES_(smartcopy_by_16_, SMARTCOPY_SIXTEEN_, smartcopy_vector_)
SMARTCOPY_PIECES_(smartcopy_by_8_, SMARTCOPY_TWO_, uint64_t)
SMARTCOPY_PIECES_(smartcopy_by_4_, SMARTCOPY_TWO_, uint32_t)
SMARTCOPY_PIECES_(smartcopy_by_2_, SMARTCOPY_TWO_, uint16_t)

SMARTCOPY_INLINE_ void smartcopy_constant_(char *dst, const char *src, size_t step, size_t n)
{
    if (n >= 16)
        smartcopy_by_16_(dst, src, step, n);
    else if (n >= 8)
        smartcopy_by_8_(dst, src, step, n);
    else if (n >= 4)
        smartcopy_by_4_(dst, src, step, n);
    else if (n >= 2)
        smartcopy_by_2_(dst, src, step, n);
    else if (n == 1)
        *dst = *src;
}

/* Whether the copy has been done here. */
SMARTCOPY_INLINE_ int smartcopy_inline_(void *dst, const void *src, size_t n)
{
#ifdef SMARTCOPY_SANITIZED_
    if (n) /* A sanitizer sees into libc's memmove, but not into a kernel. */
        __builtin_memmove(dst, src, n);
    return 1;
#else
    if (n > SMARTCOPY_ROOM_(dst)) {   /* libc reports the overflow, and does not return. */
        if (!__builtin_constant_p(n)) /* or gcc warns of an overflow that may never happen */
            __asm__("" : "+r"(n));
        __builtin___memmove_chk(dst, src, n, SMARTCOPY_ROOM_(dst));
        return 1;
    }
    if (!__builtin_constant_p(n) || n > SMARTCOPY_INLINE_MAX_)
        return 0;
    smartcopy_constant_(SMARTCOPY_CAST_(char *, dst), SMARTCOPY_CAST_(const char *, src), 1, n);
    return 1;
#endif
}

SMARTCOPY_INLINE_ void *smartcopy_memcpy_(void *dst, const void *src, size_t n)
{
    return smartcopy_inline_(dst, src, n) ? dst : smartcopy_memcpy(dst, src, n);
}

SMARTCOPY_INLINE_ void *smartcopy_memmove_(void *dst, const void *src, size_t n)
{
    return smartcopy_inline_(dst, src, n) ? dst : smartcopy_memmove(dst, src, n);
}

SMARTCOPY_INLINE_ void *smartcopy_mempcpy_(void *dst, const void *src, size_t n)
{
    if (!smartcopy_inline_(dst, src, n))
        return smartcopy_mempcpy(dst, src, n);
    return n ? SMARTCOPY_CAST_(char *, dst) + n : dst;
}

SMARTCOPY_INLINE_ void *smartcopy_memset_(void *dst, int byte, size_t n)
{
#ifdef SMARTCOPY_SANITIZED_
    return n ? __builtin_memset(dst, byte, n) : dst;
#else
    const uint64_t word = SMARTCOPY_CAST_(unsigned char, byte) * (UINT64_MAX / 255);
    const smartcopy_vector_ vector = {word, word};
    const void *const pattern = &vector;
    if (n > SMARTCOPY_ROOM_(dst)) { /* as for a copy */
        if (!__builtin_constant_p(n))
            __asm__("" : "+r"(n));
        return __builtin___memset_chk(dst, byte, n, SMARTCOPY_ROOM_(dst));
    }
    if (!__builtin_constant_p(n) || n > SMARTCOPY_INLINE_MAX_)
        return smartcopy_memset(dst, byte, n);
    smartcopy_constant_(SMARTCOPY_CAST_(char *, dst), SMARTCOPY_CAST_(const char *, pattern), 0, n);
    return dst;
#endif
}

/* Variadic, so that the commas of a compound literal or a template may appear in an argument. */
#define smartcopy_memcpy(...) smartcopy_memcpy_(__VA_ARGS__)
#define smartcopy_memmove(...) smartcopy_memmove_(__VA_ARGS__)
#define smartcopy_mempcpy(...) smartcopy_mempcpy_(__VA_ARGS__)
#define smartcopy_memset(...) smartcopy_memset_(__VA_ARGS__)
