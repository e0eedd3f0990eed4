/* What the arena's cmocka suites share. */
#ifndef TESTS_ARENA_COMMON_H
#define TESTS_ARENA_COMMON_H

#include "tests/arena/backing.h" /* first, for the inline functions as a user gets them */
#include "tests/unit.h"

#include "arena/state.h"

#define OPTIONS(...) ((smartcopy_arena_options){__VA_ARGS__})
#define DEFAULTS OPTIONS(0)

#define NEEDS_EXACT_LAYOUT()                     \
    do {                                         \
        if (smartcopy_poison_enabled())          \
            SKIP("red zones change the layout"); \
    } while (0)

/* Each case starts with an empty arena on the default options, and a backing allocator to hand. */
static smartcopy_arena arena;
static struct backing backing;

static inline int tidy_up(void **state __attribute__((unused)))
{
    smartcopy_arena_destroy(&arena);
    REQUIRE(!backing.loans);
    arena = (smartcopy_arena)SMARTCOPY_ARENA_INIT;
    backing = (struct backing){0};
    return 0;
}

static inline void start_with(smartcopy_arena_options options)
{
    tidy_up(NULL);
    arena = arena_with(options);
}

static inline void start_backed(smartcopy_arena_options options)
{
    tidy_up(NULL);
    arena = arena_over(&backing, options);
}

/* A new block, full of `byte`. */
static inline char *filled(size_t size, size_t align, char byte)
{
    char *block = smartcopy_arena_alloc(&arena, size, align);
    REQUIRE(block && (uintptr_t)block % align == 0);
    return memset(block, byte, size);
}

#endif
