/* libsmartcopy-malloc.so keeps large blocks away from page boundaries, where Linux's copy in
 * read and write is slow. It asks the next allocator for a little more, and shifts the blocks that
 * land near one. memalign would do that too, but fragments glibc's heap without bound. */
#include "preload/common/next.h"
#include "preload/malloc/allocator.h"
#include "preload/malloc/retry.h"
#include "preload/malloc/shifts.h"

#include <smartcopy.h>

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* glibc puts blocks of twice this at page + 16; smaller ones land there only by chance. */
    LARGE_MIN = 64 << 10,
    /* mimalloc starts large blocks on a page, where read and write are fast unless a header comes
     * before the data. So where moving one is dear, it may stay. Measured: blocks up to the first
     * size are recycled in 30 ns; up to the second, padding means the next size class and half as
     * much memory again, so a block moves only if its class has room. */
    MIMALLOC_POOLED_MAX = 128 << 10,
    MIMALLOC_CLASSED_MAX = 16 << 20,
};

/* Kept out of line, so that a small block costs one test and one jump. */
#define LARGE_PATH static __attribute__((noinline))

static void *refuse(void)
{
    errno = ENOMEM;
    return NULL;
}

static bool is_movable(size_t size)
{
    const size_t min = below.kind == ALLOCATOR_MIMALLOC ? MIMALLOC_POOLED_MAX + 1 : LARGE_MIN;
    return size >= min && size <= PTRDIFF_MAX && below.kind != ALLOCATOR_LEFT_ALONE;
}

static size_t padding_for(size_t size)
{
    const bool dear = below.kind == ALLOCATOR_MIMALLOC && size <= MIMALLOC_CLASSED_MAX;
    return is_movable(size) && !dear ? SHIFT_MAX : 0;
}

/* Chooses and records the shift of a block that has `room` bytes to spare. */
static inline size_t shift_within(const char *block, size_t room)
{
    if (io_is_clear((uintptr_t)block, 0))
        return 0;
    const size_t shift = padding_to((uintptr_t)block - SHIFTED_OFFSET, PAGE_BYTES);
    return shift <= room && shift_record(block + shift, shift) ? shift : 0;
}

static size_t shift_for(char *block, size_t size)
{
    return is_movable(size) ? shift_within(block, below.usable_size(block) - size) : 0;
}

LARGE_PATH void *large_alloc(size_t size, bool zeroed)
{
    if (below_kind() == ALLOCATOR_JEMALLOC)
        return retry_alloc(size, zeroed);
    if (!is_movable(size))
        return below_alloc(size, zeroed);
    char *const block = below_alloc(size + padding_for(size), zeroed);
    return block ? block + shift_for(block, size) : NULL;
}

/* A short cut through large_alloc: glibc recycles a large block in 20 ns, so every call counts. */
LARGE_PATH void *large_malloc(size_t size)
{
    if (__builtin_expect(below.kind != ALLOCATOR_PLAIN || size > PTRDIFF_MAX, 0))
        return large_alloc(size, false);
    char *const block = below.malloc(size + SHIFT_MAX);
    return block ? block + shift_within(block, SHIFT_MAX) : NULL;
}

/* The data moves only if the shift changes, which it does not when the block is resized in place or
 * by mremap. */
LARGE_PATH void *large_realloc(char *pointer, size_t size)
{
    if (!pointer)
        return large_alloc(size, false);
    if (size > PTRDIFF_MAX)
        return refuse();
    if (size == 0)
        return below.realloc(pointer - shift_take(pointer), 0);
    if (below_kind() == ALLOCATOR_LEFT_ALONE || (size < LARGE_MIN && !shift_of(pointer)))
        return below.realloc(pointer, size);
    if (below.kind == ALLOCATOR_JEMALLOC)
        return retry_realloc(pointer, size);

    const size_t old_shift = shift_take(pointer);
    char *const old_block = pointer - old_shift;
    const size_t old_size = below.usable_size(old_block) - old_shift;
    /* The data must survive where it lies now, even in a block that is no longer padded. */
    const size_t padding = padding_for(size) ? SHIFT_MAX : old_shift;
    char *const block = below.realloc(old_block, size + padding);
    if (!block) {
        if (old_shift)
            shift_record(pointer, old_shift);
        return NULL;
    }
    const size_t shift = shift_for(block, size);
    if (shift != old_shift)
        memmove(block + shift, block + old_shift, old_size < size ? old_size : size);
    return block + shift;
}

SMARTCOPY_API void *malloc(size_t size)
{
    return __builtin_expect(size < LARGE_MIN, 1) ? below.malloc(size) : large_malloc(size);
}

SMARTCOPY_API void *calloc(size_t count, size_t size)
{
    size_t total;
    if (__builtin_expect(__builtin_mul_overflow(count, size, &total) || total < LARGE_MIN, 1))
        return below.calloc(count, size);
    return large_alloc(total, true);
}

SMARTCOPY_API void *realloc(void *pointer, size_t size)
{
    if (__builtin_expect(size < LARGE_MIN && !may_be_shifted(pointer), 1))
        return below.realloc(pointer, size);
    return large_realloc(pointer, size);
}

SMARTCOPY_API void free(void *pointer)
{
    if (__builtin_expect(may_be_shifted(pointer), 0))
        pointer = (char *)pointer - shift_take(pointer);
    below.free(pointer);
}

SMARTCOPY_API size_t malloc_usable_size(void *pointer)
{
    const size_t shift = shift_of(pointer);
    return shift ? below.usable_size((char *)pointer - shift) - shift : below.usable_size(pointer);
}

/* musl refuses every aligned request once malloc is replaced, unless this is too. */
DEFINE_NEXT(aligned_alloc);

SMARTCOPY_API void *aligned_alloc(size_t alignment, size_t size)
{
    return NEXT(aligned_alloc)(alignment, size);
}

/* The other ways to hand a block back, whose versions in the allocator below would bypass us. A
 * program with an allocator of its own may leave these to libc, so they go to whichever it uses. */

static struct next programs_realloc = {.name = "realloc"}, programs_free = {.name = "free"};

__attribute__((constructor)) static void find_programs_allocator(void)
{
    if (next_known(&programs_free))
        return;
    next_search_all(&programs_realloc);
    next_search_all(&programs_free);
}

SMARTCOPY_API void *reallocarray(void *pointer, size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total))
        return refuse();
    find_programs_allocator();
    return ((__typeof__(&realloc))next_known(&programs_realloc))(pointer, total);
}

static void free_as_the_program_does(void *pointer)
{
    find_programs_allocator();
    ((__typeof__(&free))next_known(&programs_free))(pointer);
}

SMARTCOPY_API void cfree(void *pointer);
SMARTCOPY_API void free_sized(void *pointer, size_t size);

void cfree(void *pointer)
{
    free_as_the_program_does(pointer);
}

void free_sized(void *pointer, size_t size __attribute__((unused)))
{
    free_as_the_program_does(pointer);
}
