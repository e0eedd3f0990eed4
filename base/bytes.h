/* Units of memory, and arithmetic on sizes. */
#ifndef BASE_BYTES_H
#define BASE_BYTES_H

#include <stddef.h>
#include <stdint.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)

/* As on x86-64. Elsewhere Linux's pages may be larger: page_bytes() tells. */
enum { LINE_BYTES = 64, PAGE_BYTES = 4096, HUGE_PAGE_BYTES = 2 << 20 };

static inline size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* The bytes from `address` up to a multiple of `align`, a power of two. */
static inline size_t padding_to(uintptr_t address, size_t align)
{
    return -address & (align - 1);
}

#endif
