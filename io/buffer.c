/* A small block of our own is malloc's. A large one is the only block of an arena that lives at its
 * start. That gives it huge pages, growth with no copy, and the process's cache, from which a loop
 * that reads and frees gets warm memory. */
#include "io/buffer.h"

#include "arena/internal.h"
#include "base/machine.h"
#include "cpudetect/cliff.h"
#include "io/tools.h"

#include <smartcopy/io.h>

#include <errno.h>
#include <stdlib.h>

/* From here up, rounding to whole huge pages adds half at most. */
enum { PRIVATE_ARENA_MIN = 2 * HUGE_PAGE_BYTES };

/* read and write copy between a buffer and the page cache with `rep movsb`. The clearance from its
 * cliff holds on both sides, since a write copies the other way, and is twice the kernels'. */
enum { IO_ALIGN = 64, IO_CLEARANCE = 2 * (CLIFF_GUARD_DISTANCE + 1) };
_Static_assert(SMARTCOPY_IO_SLACK >= IO_ALIGN + 2 * IO_CLEARANCE, "the slack covers any padding");

static bool io_is_clear(uintptr_t address, uint64_t file_offset)
{
    return (address - file_offset - IO_CLEARANCE) % PAGE_BYTES <= PAGE_BYTES - 2 * IO_CLEARANCE;
}

/* The bytes from `address` up to the first aligned place that is clear. */
static size_t io_padding(uintptr_t address, uint64_t file_offset)
{
    const size_t aligned = padding_to(address, IO_ALIGN);
    if (io_is_clear(address + aligned, file_offset))
        return aligned;
    const size_t clear =
        aligned +
        padding_to((uintptr_t)(address + aligned - file_offset - IO_CLEARANCE), PAGE_BYTES);
    return clear + padding_to(address + clear, IO_ALIGN);
}

/* Just before the data of a buffer that has no owner. */
struct io_header {
    char *block;
    bool in_private_arena;
};

/* The bytes at the start of a block that the data must leave free. */
static size_t head_bytes(const struct buffer *buffer, bool in_private_arena)
{
    if (buffer->owner)
        return 0;
    return sizeof(struct io_header) + (in_private_arena ? sizeof(smartcopy_arena) : 0);
}

static char *realloc_in_heap(char *block, size_t length)
{
    char *const resized = realloc(block, length);
    if (resized)
        return resized;
    smartcopy_arena_cache_release();
    return realloc(block, length);
}

static char *realloc_in_arena(smartcopy_arena *arena, char *block, size_t length, size_t new_length)
{
    char *const resized = smartcopy_arena_realloc(arena, block, length, new_length, IO_ALIGN);
    if (resized)
        smartcopy_arena_expect_dense(arena, resized, new_length);
    return resized;
}

static char *move_to_private_arena(struct buffer *buffer, size_t length)
{
    char *const block = realloc_in_arena(&buffer->private_arena, NULL, 0, length);
    if (block && buffer->block) {
        smartcopy_checked_copy(block, buffer->block, buffer->length);
        free(buffer->block);
    }
    buffer->in_private_arena = block != NULL;
    return block;
}

/* As realloc: the bytes keep their distance from the block's start. */
static bool realloc_block(struct buffer *buffer, size_t length, bool in_private_arena)
{
    char *block = buffer->block;
    if (buffer->owner)
        block = realloc_in_arena(buffer->owner, block, buffer->length, length);
    else if (buffer->in_private_arena)
        block = realloc_in_arena(&buffer->private_arena, block, buffer->length, length);
    else if (in_private_arena)
        block = move_to_private_arena(buffer, length);
    else
        block = realloc_in_heap(block, length);
    if (!block)
        return false;
    buffer->block = block;
    buffer->length = length;
    return true;
}

bool smartcopy_buffer_resize(struct buffer *buffer, size_t keep, size_t size)
{
    const bool in_private_arena = buffer->in_private_arena || size >= PRIVATE_ARENA_MIN;
    const size_t head = head_bytes(buffer, in_private_arena);
    const size_t old_start = (uintptr_t)buffer->data - (uintptr_t)buffer->block;

    /* Most blocks of an arena are placed as they come, and the slack would dwarf a short one. */
    const bool tries_without_slack = buffer->owner && !buffer->block && size < PAGE_BYTES;
    if (tries_without_slack && !realloc_block(buffer, size, false))
        return false;
    if (!(tries_without_slack && io_is_clear((uintptr_t)buffer->block, buffer->file_offset)) &&
        !realloc_block(buffer, smartcopy_arena_size_(head + SMARTCOPY_IO_SLACK, size, 1),
                       in_private_arena))
        return false;

    const size_t start = head + io_padding((uintptr_t)buffer->block + head, buffer->file_offset);
    if (keep && start != old_start)
        smartcopy_checked_copy(buffer->block + start, buffer->block + old_start, keep);
    buffer->data = buffer->block + start;
    buffer->size = size;
    return true;
}

void *smartcopy_buffer_hand_over(struct buffer *buffer, size_t size)
{
    char *const end = buffer->data + size;
    tell_tools(end, (size_t)(buffer->block + buffer->length - end), ACCESS_NONE);
    if (buffer->in_private_arena)
        *(smartcopy_arena *)buffer->block = buffer->private_arena;
    if (!buffer->owner)
        ((struct io_header *)buffer->data)[-1] =
            (struct io_header){buffer->block, buffer->in_private_arena};
    return buffer->data;
}

void *smartcopy_io_alloc(size_t size, uint64_t file_offset)
{
    struct buffer buffer = {.file_offset = file_offset};
    if (!smartcopy_buffer_resize(&buffer, 0, size))
        return NULL;
    return smartcopy_buffer_hand_over(&buffer, size);
}

void *smartcopy_io_alloc_direct(size_t size)
{
    const size_t page = page_bytes();
    struct buffer buffer = {0};
    if (!smartcopy_buffer_resize(&buffer, 0, smartcopy_arena_size_(page, size, 1)))
        return NULL;
    buffer.data += padding_to((uintptr_t)buffer.data, page);
    return smartcopy_buffer_hand_over(&buffer, size);
}

void *smartcopy_io_place(void *storage, size_t capacity, size_t size, uint64_t file_offset)
{
    const size_t padding = io_padding((uintptr_t)storage, file_offset);
    if (!storage || padding > capacity || size > capacity - padding) {
        errno = ENOBUFS;
        return NULL;
    }
    return (char *)storage + padding;
}

void *smartcopy_io_alloc_in(smartcopy_arena *arena, size_t size, uint64_t file_offset)
{
    const size_t capacity = smartcopy_arena_size_(SMARTCOPY_IO_SLACK, size, 1);
    char *const storage = smartcopy_arena_alloc(arena, capacity, 1);
    if (!storage)
        return NULL;
    smartcopy_arena_expect_dense(arena, storage, capacity);
    char *const buffer = storage + io_padding((uintptr_t)storage, file_offset);
    tell_tools(buffer + size, (size_t)(storage + capacity - buffer) - size, ACCESS_NONE);
    return buffer;
}

void smartcopy_io_free(void *buffer)
{
    if (!buffer)
        return;
    const int error = errno;
    const struct io_header header = ((struct io_header *)buffer)[-1];
    if (header.in_private_arena) {
        smartcopy_arena arena = *(smartcopy_arena *)header.block;
        smartcopy_arena_destroy(&arena);
    } else {
        free(header.block);
    }
    errno = error;
}
