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

static void *hook_allocate(smartcopy_arena *arena, size_t size)
{
    const size_t total = with_header(1, size);
    return smartcopy_hook_block_(
        arena ? smartcopy_arena_alloc(arena, total, HOOK_ALIGN) : malloc(total), total, arena);
}

static void hook_free(smartcopy_arena *arena, void *block)
{
    if (!block)
        return;
    smartcopy_hook_header_ *header = header_before(block);
    if (!header->owner)
        free(header);
    else if (header->owner == arena)
        smartcopy_arena_free_block(arena, header, header->size);
}

static void *hook_reallocate(smartcopy_arena *arena, void *block, size_t size)
{
    if (!block)
        return hook_allocate(arena, size);
    smartcopy_hook_header_ *header = header_before(block);
    const size_t total = with_header(1, size), old_total = header->size;
    if (!header->owner)
        return smartcopy_hook_block_(realloc(header, total), total, NULL);
    if (header->owner == arena)
        return smartcopy_hook_block_(
            smartcopy_arena_realloc(arena, header, old_total, total, HOOK_ALIGN), total, arena);
    void *copy = hook_allocate(arena, size);
    return copy ? smartcopy_memcpy(copy, block, smaller(size, old_total - sizeof *header)) : NULL;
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
                                       : calloc(1, total),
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
