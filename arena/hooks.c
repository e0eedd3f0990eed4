/* malloc, realloc and free for other libraries' allocator hooks. Those pass no sizes, so each block
 * has its size in a header. */
#include "arena/state.h"

#include <stdlib.h>

enum { HOOK_ALIGN = _Alignof(smartcopy_hook_header_) };

__thread smartcopy_arena *smartcopy_arena_current_;

static size_t with_header(size_t count, size_t size)
{
    return smartcopy_arena_size_(sizeof(smartcopy_hook_header_), count, size);
}

/* As realloc, or as calloc with `clear`; but it empties the cache before it fails. */
static void *from_malloc(void *block, size_t size, bool clear)
{
    void *result = clear ? calloc(1, size) : realloc(block, size);
    if (result)
        return result;
    smartcopy_arena_cache_release();
    return clear ? calloc(1, size) : realloc(block, size);
}

static void *hook_allocate(smartcopy_arena *arena, size_t size)
{
    const size_t total = with_header(1, size);
    return smartcopy_hook_block_(arena ? smartcopy_arena_alloc(arena, total, HOOK_ALIGN)
                                       : from_malloc(NULL, total, false),
                                 total, arena);
}

void *smartcopy_arena_resize(smartcopy_arena *arena, void *block, size_t size)
{
    if (!block)
        return hook_allocate(arena, size);
    smartcopy_hook_header_ *header = (smartcopy_hook_header_ *)block - 1;
    const size_t total = size ? with_header(1, size) : 0, old_total = header->size;
    const smartcopy_arena *owner = header->owner;
    void *result = NULL;
    if (!owner && !size)
        free(header);
    else if (!owner)
        result = from_malloc(header, total, false);
    else if (owner == arena)
        result = smartcopy_arena_realloc(arena, header, old_total, total, HOOK_ALIGN);
    else if (size && (result = hook_allocate(arena, size)))
        return smartcopy_checked_copy(result, block, smaller(size, old_total - sizeof *header));
    return size ? smartcopy_hook_block_(result, total, owner) : NULL;
}

smartcopy_arena *smartcopy_arena_set_current(smartcopy_arena *arena)
{
    smartcopy_arena *before = smartcopy_arena_current_;
    smartcopy_arena_current_ = arena;
    return before;
}

void *smartcopy_hook_calloc(size_t count, size_t size)
{
    smartcopy_arena *arena = smartcopy_arena_current_;
    const size_t total = with_header(count, size);
    return smartcopy_hook_block_(arena ? smartcopy_arena_calloc(arena, 1, total, HOOK_ALIGN)
                                       : from_malloc(NULL, total, true),
                                 total, arena);
}

void *smartcopy_hook_realloc(void *block, size_t size)
{
    return smartcopy_arena_resize(smartcopy_arena_current_, block, size);
}

void smartcopy_hook_free(void *block)
{
    if (block)
        smartcopy_arena_resize(smartcopy_arena_current_, block, 0);
}
