#include "io/place.h"

#include "arena/internal.h"
#include "io/tools.h"

#include <smartcopy/io.h>

#include <errno.h>

_Static_assert(SMARTCOPY_IO_SLACK >= IO_ALIGN + 2 * IO_CLEARANCE, "the slack covers any padding");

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
    const size_t capacity =
        size > SIZE_MAX - SMARTCOPY_IO_SLACK ? SIZE_MAX : size + SMARTCOPY_IO_SLACK;
    char *const storage = smartcopy_arena_alloc(arena, capacity, 1);
    if (!storage)
        return NULL;
    smartcopy_arena_expect_dense(arena, storage, capacity);
    char *const buffer = storage + io_padding((uintptr_t)storage, file_offset);
    tell_tools(buffer + size, (size_t)(storage + capacity - buffer) - size, ACCESS_NONE);
    return buffer;
}
