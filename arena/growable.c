/* Growable buffers. */
#include "arena/alloc.h"

enum { FIRST_CAPACITY = 64, DEFAULT_ALIGN = 16 };

static size_t align_of(const smartcopy_buffer *buffer)
{
    return buffer->align ? buffer->align : DEFAULT_ALIGN;
}

/* A large block is remapped, or else gets room of its own accord, so small steps serve there. */
static size_t next_capacity(size_t capacity)
{
    return capacity < LARGE ? larger(2 * capacity, FIRST_CAPACITY) : capacity + capacity / 16;
}

void *smartcopy_arena_extend_slow_(smartcopy_arena *arena, smartcopy_buffer *buffer, size_t size)
{
    const size_t least = smartcopy_arena_size_(buffer->size + 1, size, 1), align = align_of(buffer);
    size_t capacity = larger(least, next_capacity(buffer->capacity));
    char *data = NULL;
    /* When memory is short, less will do. */
    while (capacity > least && !(data = smartcopy_arena_try_realloc(
                                     arena, buffer->data, buffer->capacity, capacity, align)))
        capacity = least + (capacity - least) / 2;
    if (!data &&
        !(data = smartcopy_arena_realloc(arena, buffer->data, buffer->capacity, least, align)))
        return NULL;
    buffer->capacity = capacity;
    buffer->data = data;
    buffer->size += size;
    return data + buffer->size - size;
}

void *smartcopy_arena_append(smartcopy_arena *arena, smartcopy_buffer *buffer, const void *src,
                             size_t size)
{
    const uintptr_t offset = (uintptr_t)src - (uintptr_t)buffer->data;
    const bool own_bytes = offset < buffer->size;
    void *end = smartcopy_arena_extend(arena, buffer, size);
    if (!end)
        return NULL;
    if (own_bytes)
        src = (char *)buffer->data + offset;
    return smartcopy_checked_copy(end, src, size);
}

void *smartcopy_arena_finish(smartcopy_arena *arena, smartcopy_buffer *buffer)
{
    char *data = smartcopy_arena_realloc(arena, buffer->data, buffer->capacity, buffer->size + 1,
                                         align_of(buffer));
    if (!data)
        return NULL;
    smartcopy_checked_fill(data + buffer->size, '\0', 1);
    buffer->data = NULL;
    buffer->size = buffer->capacity = 0;
    return data;
}
