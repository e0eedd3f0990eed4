/* What the arena's cmocka suites share. */
#ifndef TESTS_ARENA_COMMON_H
#define TESTS_ARENA_COMMON_H

#include "tests/arena/backing.h" /* first, for the inline functions as a user gets them */
#include "tests/unit.h"

#include "arena/state.h"

#define DEFAULTS ((smartcopy_arena_options){0})

#define NEEDS_EXACT_LAYOUT()                     \
    do {                                         \
        if (smartcopy_poison_enabled())          \
            SKIP("red zones change the layout"); \
    } while (0)

/* A new block, full of `byte`. */
static inline char *filled(smartcopy_arena *arena, size_t size, size_t align, char byte)
{
    char *block = smartcopy_arena_alloc(arena, size, align);
    REQUIRE(block && (uintptr_t)block % align == 0);
    return memset(block, byte, size);
}

#endif
