#include "preload/malloc/redraw.h"

#include "ifunc/plan.h"
#include "preload/malloc/next.h"

#include <stdatomic.h>
#include <string.h>

/* One draw in 21 lies badly, so this many in a row mean that jemalloc was built not to randomise.
 * Its blocks then start on a page, where read and write are fast too. */
enum { DRAWS_MAX = 12 };
static atomic_bool futile;

/* Draws cost time, so this asks for less clearance than a shifted block gets. */
static bool will_do(const void *block)
{
    const size_t offset = (uintptr_t)block % PAGE_BYTES;
    return !block ||
           (offset > CLIFF_GUARD_DISTANCE && PAGE_BYTES - offset > CLIFF_GUARD_DISTANCE) ||
           atomic_load_explicit(&futile, memory_order_relaxed);
}

void *redraw_alloc(size_t size, bool zeroed)
{
    for (int draws = 1;; draws++) {
        void *const block = next_alloc(size, zeroed);
        if (will_do(block))
            return block;
        next.free(block);
        if (draws == DRAWS_MAX)
            atomic_store_explicit(&futile, true, memory_order_relaxed);
    }
}

void *redraw_realloc(void *block, size_t size)
{
    const size_t old_size = next.usable_size(block);
    void *const resized = next.realloc(block, size);
    void *const better = will_do(resized) ? NULL : redraw_alloc(size, false);
    if (!better)
        return resized;
    memcpy(better, resized, old_size < size ? old_size : size);
    next.free(resized);
    return better;
}
