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

static smartcopy_hook_header_ *header_before(void *block)
{
    return (smartcopy_hook_header_ *)block - 1;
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

static void hook_free(smartcopy_arena *arena, void *block)
{
    if (!block)
        return;
    smartcopy_hook_header_ *header = header_before(block);
    if (!header->owner)
        free(header);
    else if (header->owner == arena)
        smartcopy_arena_realloc(arena, header, header->size, 0, HOOK_ALIGN);
}

static void *hook_reallocate(smartcopy_arena *arena, void *block, size_t size)
{
    if (!block)
        return hook_allocate(arena, size);
    smartcopy_hook_header_ *header = header_before(block);
    const size_t total = with_header(1, size), old_total = header->size;
    if (!header->owner)
        return smartcopy_hook_block_(from_malloc(header, total, false), total, NULL);
    if (header->owner == arena)
        return smartcopy_hook_block_(
            smartcopy_arena_realloc(arena, header, old_total, total, HOOK_ALIGN), total, arena);
    void *copy = hook_allocate(arena, size);
    return copy ? smartcopy_checked_copy(copy, block, smaller(size, old_total - sizeof *header))
                : NULL;
}

void *smartcopy_arena_resize(smartcopy_arena *arena, void *block, size_t size)
{
    if (size || !block)
        return hook_reallocate(arena, block, size);
    hook_free(arena, block);
    return NULL;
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
    hook_free(smartcopy_arena_current_, block);
}
