/* Puts a count, and failures on request, between the arena and what it asks of malloc and Linux.
 * The three sources below take the place of the library's objects. */
#ifndef TESTS_ARENA_SYSTEM_H
#define TESTS_ARENA_SYSTEM_H

#include "tests/arena/common.h"

#include <stdatomic.h>

static _Thread_local struct backing system_calls;
static atomic_size_t mapped_bytes, malloc_blocks;

static void *counted_malloc(size_t size)
{
    void *block = backing_refuses(&system_calls, size) ? NULL : malloc(size);
    malloc_blocks += block != NULL;
    return block;
}

static void *counted_aligned_alloc(size_t align, size_t size)
{
    void *block = backing_refuses(&system_calls, size) ? NULL : aligned_alloc(align, size);
    malloc_blocks += block != NULL;
    return block;
}

static void counted_free(void *block)
{
    malloc_blocks -= block != NULL;
    free(block);
}

static void *counted_mmap(void *hint, size_t length, int access, int flags, int fd, off_t offset)
{
    if (backing_refuses(&system_calls, length))
        return MAP_FAILED;
    void *start = mmap(hint, length, access, flags, fd, offset);
    mapped_bytes += start == MAP_FAILED ? 0 : length;
    return start;
}

/* Always moves, which is the harder case; and TSan sees an mmap, but no mremap. */
static void *counted_mremap(void *start, size_t length, size_t new_length, int flags)
{
    void *to =
        counted_mmap(NULL, new_length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (to != MAP_FAILED) {
        REQUIRE(mremap(start, length, new_length, flags | MREMAP_FIXED, to) == to);
        mapped_bytes -= length;
    }
    return to;
}

/* A failure is only pretended, so that the count still shows every leak. */
static int counted_munmap(void *start, size_t length)
{
    REQUIRE(munmap(start, length) == 0);
    mapped_bytes -= length;
    return backing_refuses(&system_calls, 0) ? -1 : 0;
}

static _Thread_local size_t advised_bytes;

static int counted_madvise(void *start, size_t length, int advice)
{
    advised_bytes += advice == MADV_HUGEPAGE ? length : 0;
    return backing_refuses(&system_calls, 0) ? -1 : madvise(start, length, advice);
}

/* NOLINTBEGIN(bugprone-suspicious-include) */
#define malloc counted_malloc
#define aligned_alloc counted_aligned_alloc
#define free counted_free
#define mmap counted_mmap
#define mremap counted_mremap
#define munmap counted_munmap
#define madvise counted_madvise
#include "arena/heap.c"
#include "base/pages.c"
#undef malloc
#undef free

bool any_tool_checks_the_heap(void);
#define smartcopy_heap_checked any_tool_checks_the_heap
#include "base/poison.c"
#undef smartcopy_heap_checked
/* NOLINTEND(bugprone-suspicious-include) */

/* TSan is to see the cache, which the library would do without. */
bool smartcopy_heap_checked(void)
{
    return smartcopy_poison_enabled();
}

/* Whatever the environment says. */
static inline int fix_cache_limit(void **state __attribute__((unused)))
{
    smartcopy_arena_cache_limit(64 * MIB);
    return 0;
}

static inline int leave_nothing(void **state)
{
    tidy_up(state);
    smartcopy_arena_cache_release();
    assert_int_equal(mapped_bytes, 0);
    assert_int_equal(malloc_blocks, 0);
    return 0;
}

#endif
