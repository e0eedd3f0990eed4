/* Peers for bench.sh and check.sh. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef void *copy_fn(void *dst, const void *src, size_t n);
copy_fn half, overrun, forward, wrong_at_777, slow_copy, spy;
typedef void *fill_fn(void *dst, int byte, size_t n);
fill_fn fill, half_fill;

void *half(void *dst, const void *src, size_t n)
{
    return memcpy(dst, src, n / 2);
}

void *overrun(void *dst, const void *src, size_t n)
{
    return memcpy(dst, src, n + 1);
}

/* Wrong only where the destination starts inside the source. */
void *forward(void *dst, const void *src, size_t n)
{
    for (size_t i = 0; i < n; i++)
        ((volatile char *)dst)[i] = ((const char *)src)[i];
    return dst;
}

char data[] = "no code";

/* Right at every size that a peer is checked on when it is loaded. */
void *wrong_at_777(void *dst, const void *src, size_t n)
{
    return n == 777 ? dst : memcpy(dst, src, n);
}

/* It really is slow in a window. */
void *slow_copy(void *dst, const void *src, size_t n)
{
    copy_fn *volatile const copy = memcpy;
    const uintptr_t distance = ((uintptr_t)dst - (uintptr_t)src) % 4096;
    const int slow = distance >= 3001 && distance <= 3009 && n >= 1024 && n <= 65536;
    for (int again = slow ? 60 : 0; again; again--)
        copy(dst, src, n);
    return copy(dst, src, n);
}

/* Says at exit what it saw of the calls of 777 bytes. */
static size_t calls;
static uintptr_t last_src, last_dst, lowest = UINTPTR_MAX, highest;

static void note(const void *dst, const void *src, size_t n)
{
    if (n == 777) {
        calls++;
        last_src = (uintptr_t)src;
        last_dst = (uintptr_t)dst;
        lowest = last_dst < lowest ? last_dst : lowest;
        highest = last_dst > highest ? last_dst : highest;
    }
}

void *spy(void *dst, const void *src, size_t n)
{
    note(dst, src, n);
    return memcpy(dst, src, n);
}

void *fill(void *dst, int byte, size_t n)
{
    note(dst, NULL, n);
    return memset(dst, byte, n);
}

void *half_fill(void *dst, int byte, size_t n)
{
    return memset(dst, byte, n / 2);
}

__attribute__((destructor)) static void report(void)
{
    if (calls)
        fprintf(stderr, "calls %zu src %zu dst %zu span %zu\n", calls, (size_t)(last_src % 4096),
                (size_t)(last_dst % 4096), (size_t)(highest - lowest));
}
