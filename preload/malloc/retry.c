#include "preload/malloc/retry.h"

#include "cpudetect/cliff.h"
#include "preload/malloc/allocator.h"

#include <stdatomic.h>
#include <string.h>

/* One block in 21 lies badly, so this many in a row mean that jemalloc was built not to randomise.
 * Its blocks then start on a page, where read and write are fast too. */
enum { TRIES_MAX = 12 };
static atomic_bool futile;

/* Tries cost time, so this asks for less clearance than a shifted block gets. */
static bool will_do(const void *block)
{
    const size_t offset = (uintptr_t)block % PAGE_BYTES;
    return !block ||
           (offset > CLIFF_GUARD_DISTANCE && PAGE_BYTES - offset > CLIFF_GUARD_DISTANCE) ||
           atomic_load_explicit(&futile, memory_order_relaxed);
}

void *retry_alloc(size_t size, bool zeroed)
{
    for (int tries = 1;; tries++) {
        void *const block = below_alloc(size, zeroed);
        if (will_do(block))
            return block;
        below.free(block);
        if (tries == TRIES_MAX)
            atomic_store_explicit(&futile, true, memory_order_relaxed);
    }
}

void *retry_realloc(void *block, size_t size)
{
    const size_t old_size = below.usable_size(block);
    void *const resized = below.realloc(block, size);
    void *const better = will_do(resized) ? NULL : retry_alloc(size, false);
    if (!better)
        return resized;
    memcpy(better, resized, old_size < size ? old_size : size);
    below.free(resized);
    return better;
}
