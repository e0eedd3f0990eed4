/* Growable buffers. Doubling keeps the total linear even when every growth has to move. */
#include "arena/poison.h"

enum { FIRST_CAPACITY = 64, DEFAULT_ALIGN = 16 };

static size_t align_of(const smartcopy_buffer *buffer)
{
    return buffer->align ? buffer->align : DEFAULT_ALIGN;
}

void *smartcopy_arena_extend_slow_(smartcopy_arena *arena, smartcopy_buffer *buffer, size_t size)
{
    const size_t least = smartcopy_arena_size_(buffer->size + 1, size, 1);
    const size_t wanted = larger(least, larger(2 * buffer->capacity, FIRST_CAPACITY));
    char *data = smartcopy_arena_grow(arena, buffer->data, &buffer->capacity, least, wanted,
                                      align_of(buffer));
    if (!data)
        return NULL;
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
    return checked_copy(state_of(arena), end, src, size);
}

void *smartcopy_arena_finish(smartcopy_arena *arena, smartcopy_buffer *buffer)
{
    char *data = smartcopy_arena_realloc(arena, buffer->data, buffer->capacity, buffer->size + 1,
                                         align_of(buffer));
    if (!data)
        return NULL;
    data[buffer->size] = '\0';
    *buffer = (smartcopy_buffer){.align = buffer->align};
    return data;
}
