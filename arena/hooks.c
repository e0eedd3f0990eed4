/* malloc, realloc and free for other libraries' allocator hooks. Those pass no sizes, so each block
 * has its size in a header. */
#include "arena/state.h"

#include <stdlib.h>

enum { HOOK_ALIGN = 16 }; /* as malloc's */

struct hook_header {
    _Alignas(HOOK_ALIGN) size_t size; /* with the header */
    const smartcopy_arena *owner;     /* NULL for malloc. Only compared: the arena may have moved */
};

static _Thread_local smartcopy_arena *current_arena;

static size_t with_header(size_t count, size_t size)
{
    return smartcopy_arena_size_(sizeof(struct hook_header), count, size);
}

static struct hook_header *header_before(void *block)
{
    return (struct hook_header *)block - 1;
}

static void *block_after(struct hook_header *header, size_t size, const smartcopy_arena *owner)
{
    if (!header)
        return NULL;
    *header = (struct hook_header){size, owner};
    return header + 1;
}

static inline void *hook_allocate(smartcopy_arena *arena, size_t size)
{
    const size_t total = with_header(1, size);
    return block_after(arena ? smartcopy_arena_alloc(arena, total, HOOK_ALIGN) : malloc(total),
                       total, arena);
}

/* Of an arena's blocks only the last can be used again. */
static void hook_free(smartcopy_arena *arena, void *block)
{
    if (!block)
        return;
    struct hook_header *header = header_before(block);
    if (!header->owner)
        free(header);
    else if (header->owner == arena && (uintptr_t)header == arena->top_)
        smartcopy_arena_realloc(arena, header, header->size, 0, 1);
}

static void *hook_reallocate(smartcopy_arena *arena, void *block, size_t size)
{
    if (!block)
        return hook_allocate(arena, size);
    struct hook_header *header = header_before(block);
    const size_t total = with_header(1, size), old_total = header->size;
    if (!header->owner)
        return block_after(realloc(header, total), total, NULL);
    if (header->owner == arena)
        return block_after(smartcopy_arena_realloc(arena, header, old_total, total, HOOK_ALIGN),
                           total, arena);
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
    smartcopy_arena *before = current_arena;
    current_arena = arena;
    return before;
}

void *smartcopy_hook_malloc(size_t size)
{
    return hook_allocate(current_arena, size);
}

void *smartcopy_hook_calloc(size_t count, size_t size)
{
    smartcopy_arena *arena = current_arena;
    const size_t total = with_header(count, size);
    return block_after(arena ? smartcopy_arena_calloc(arena, 1, total, HOOK_ALIGN)
                             : calloc(1, total),
                       total, arena);
}

void *smartcopy_hook_realloc(void *block, size_t size)
{
    return smartcopy_arena_resize(current_arena, block, size);
}

void smartcopy_hook_free(void *block)
{
    hook_free(current_arena, block);
}
