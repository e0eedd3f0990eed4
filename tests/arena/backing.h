/* A backing allocator that counts, refuses on request, and checks what it gets back. */
#ifndef TESTS_ARENA_BACKING_H
#define TESTS_ARENA_BACKING_H

#include "tests/base/memory.h"

#include <errno.h>
#include <smartcopy/arena.h>

/* Unlike assert, it holds under NDEBUG; unlike cmocka's, it serves the fuzzer too. */
#define REQUIRE(condition) \
    ((condition)           \
         ? (void)0         \
         : (fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition), abort()))

struct loan {
    struct loan *next;
    char *start;
    size_t size;
};

struct backing {
    size_t largest;     /* refuses more than this, unless 0 */
    size_t refuse_call; /* refuses this call, counting from 1 */
    bool stay_refusing; /* and all after it */
    size_t skew;        /* added to each address */
    size_t calls, refusals, bytes;
    struct loan *loans;
};

/* Counts a call, and says whether it is to fail. */
static inline bool backing_refuses(struct backing *backing, size_t size)
{
    backing->calls++;
    if ((backing->largest && size > backing->largest) || backing->calls == backing->refuse_call ||
        (backing->stay_refusing && backing->calls > backing->refuse_call)) {
        backing->refusals++;
        errno = ENOSPC; /* not the arena's to pass on */
        return true;
    }
    return false;
}

static inline void *backing_allocate(void *context, size_t size)
{
    struct backing *backing = context;
    if (backing_refuses(backing, size))
        return NULL;
    struct loan *loan = malloc(sizeof *loan + backing->skew + size);
    REQUIRE(loan);
    *loan = (struct loan){backing->loans, (char *)(loan + 1) + backing->skew, size};
    backing->loans = loan;
    backing->bytes += size;
    return loan->start;
}

static inline void backing_release(void *context, void *chunk, size_t size)
{
    struct backing *backing = context;
    struct loan **link = &backing->loans;
    while (*link && (*link)->start != chunk)
        link = &(*link)->next;
    struct loan *loan = *link;
    REQUIRE(loan && loan->size == size);
    ((volatile char *)chunk)[size - 1] = 0; /* valgrind or ASan objects if it is still guarded */
    *link = loan->next;
    backing->bytes -= size;
    free(loan);
}

static inline bool lies_within(const void *block, size_t size, const void *start, size_t length)
{
    const uintptr_t offset = (uintptr_t)block - (uintptr_t)start;
    return offset <= length && size <= length - offset;
}

static inline bool is_all(const char *block, size_t size, char byte)
{
    return block && (size == 0 || (block[0] == byte && memcmp(block, block + 1, size - 1) == 0));
}

static inline bool backing_holds(const struct backing *backing, const void *block, size_t size)
{
    for (const struct loan *loan = backing->loans; loan; loan = loan->next)
        if (lies_within(block, size, loan->start, loan->size))
            return true;
    return false;
}

static inline smartcopy_arena arena_with(smartcopy_arena_options options)
{
    smartcopy_arena arena;
    REQUIRE(smartcopy_arena_init(&arena, &options) == 0);
    return arena;
}

static inline smartcopy_arena arena_over(struct backing *backing, smartcopy_arena_options options)
{
    options.allocate = backing_allocate;
    options.release = backing_release;
    options.context = backing;
    return arena_with(options);
}

#endif
