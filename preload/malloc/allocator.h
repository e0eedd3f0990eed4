/* The allocator below: the one that the program would use without us. */
#ifndef PRELOAD_MALLOC_ALLOCATOR_H
#define PRELOAD_MALLOC_ALLOCATOR_H

#include <stdbool.h>
#include <stddef.h>

enum allocator_kind {
    ALLOCATOR_UNKNOWN,
    ALLOCATOR_PLAIN,
    ALLOCATOR_JEMALLOC,
    ALLOCATOR_MIMALLOC,
    ALLOCATOR_LEFT_ALONE, /* it is unsafe to move its blocks */
};

struct allocator {
    void *(*malloc)(size_t size);
    void (*free)(void *block);
    void *(*calloc)(size_t count, size_t size);
    void *(*realloc)(void *block, size_t size);
    size_t (*usable_size)(void *block);
    enum allocator_kind kind;
};

/* The functions can be called at any time after relocation: the first call looks them up. */
extern __attribute__((visibility("hidden"))) struct allocator below;

void below_identify(void);

static inline enum allocator_kind below_kind(void)
{
    if (below.kind == ALLOCATOR_UNKNOWN)
        below_identify();
    return below.kind;
}

static inline void *below_alloc(size_t size, bool zeroed)
{
    return zeroed ? below.calloc(1, size) : below.malloc(size);
}

#endif
