/* The memory behind a buffer: a block from malloc or a mapping, with a header before the data. Only
 * a mapping asks for huge pages: on malloc's heap the request would outlive the buffer. */
#include "io/buffer.h"

#include "base/pages.h"
#include "base/poison.h"
#include "io/place.h"

#include <smartcopy/io.h>

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    /* From here up, rounding to whole huge pages adds half at most. */
    MAPPED_MIN = 2 * HUGE_PAGE_BYTES,
    /* A growing buffer is mapped early, because mremap needs no second copy of the data. */
    GROWING_MAPPED_MIN = 1 << 20,
    /* Below this glibc's malloc hands freed blocks out again, which beats even fresh huge pages.
     * But it first faults in a block page by page, which costs what about ten mappings lose
     * (measured on Zen 3). So only a program that has freed this many is taken to be in a loop. */
    RECYCLED_MAX = 32 << 20,
    FREES_BEFORE_RECYCLING = 8,
    /* After the data, so that there is always something to poison. */
    RED_ZONE_BYTES = 16,
};

static atomic_uint recyclable_frees;

struct block {
    char *start;
    size_t length;
    bool mapped;
};

static struct block *header_of(void *buffer)
{
    return (struct block *)buffer - 1;
}

static uintptr_t after_header(struct block block)
{
    return (uintptr_t)block.start + sizeof block;
}

static void mark_range(const char *from, const char *to, enum access access)
{
    if (smartcopy_poison_enabled() && from < to)
        smartcopy_poison_set((uintptr_t)from, (uintptr_t)to, access);
}

void smartcopy_io_poison(const char *from, const char *to)
{
    mark_range(from, to, ACCESS_NONE);
}

/* ASan would remember the poison beyond the mapping's life. */
static void unpoison(struct block block)
{
    mark_range(block.start, block.start + block.length, ACCESS_DEFINED);
}

static bool program_recycles(void)
{
    return atomic_load_explicit(&recyclable_frees, memory_order_relaxed) >= FREES_BEFORE_RECYCLING;
}

static bool is_better_mapped(size_t size)
{
    return size >= (program_recycles() ? RECYCLED_MAX : MAPPED_MIN);
}

/* For the header, `slack` and `size`; SIZE_MAX, which nobody grants, on overflow. */
static size_t length_for(size_t size, size_t slack)
{
    return size > PTRDIFF_MAX ? SIZE_MAX : sizeof(struct block) + slack + size + RED_ZONE_BYTES;
}

/* `start` is NULL on failure. */
static struct block block_new(size_t length, bool mapped)
{
    if (!mapped)
        return (struct block){malloc(length), length, false};
    length = smartcopy_pages_length(length);
    return (struct block){smartcopy_pages_map(length), length, true};
}

static void *buffer_in(struct block block, size_t padding, size_t size)
{
    if (!block.start)
        return NULL;
    char *const buffer = block.start + sizeof block + padding;
    *header_of(buffer) = block;
    smartcopy_io_poison(buffer + size, block.start + block.length);
    return buffer;
}

static void *placed_buffer(size_t size, uint64_t file_offset, bool mapped)
{
    const struct block block = block_new(length_for(size, SMARTCOPY_IO_SLACK), mapped);
    return buffer_in(block, io_padding(after_header(block), file_offset), size);
}

void *smartcopy_io_alloc(size_t size, uint64_t file_offset)
{
    return placed_buffer(size, file_offset, is_better_mapped(size));
}

void *smartcopy_io_alloc_direct(size_t size)
{
    const size_t page = smartcopy_page_size();
    const struct block block = block_new(length_for(size, page), is_better_mapped(size));
    return buffer_in(block, padding_to(after_header(block), page), size);
}

/* Pages move whole, so the buffer keeps its place within one. */
static void *remap(void *buffer, size_t size)
{
    struct block block = *header_of(buffer);
    const size_t padding = (uintptr_t)buffer - after_header(block);
    const size_t length = smartcopy_pages_length(length_for(size, padding));
    unpoison(block);
    block.start = smartcopy_pages_remap(block.start, block.length, length);
    block.length = length;
    return buffer_in(block, padding, size);
}

void *smartcopy_io_resize(void *buffer, size_t used, size_t size, uint64_t file_offset)
{
    const bool mapped = size >= GROWING_MAPPED_MIN;
    if (mapped && header_of(buffer)->mapped)
        return remap(buffer, size);
    void *const resized = placed_buffer(size, file_offset, mapped);
    if (resized) {
        smartcopy_memcpy(resized, buffer, used);
        smartcopy_io_free(buffer);
    }
    return resized;
}

void smartcopy_io_free(void *buffer)
{
    if (!buffer)
        return;
    const int error = errno;
    const struct block block = *header_of(buffer);
    if (block.mapped) {
        if (block.length > MAPPED_MIN && block.length <= RECYCLED_MAX && !program_recycles())
            atomic_fetch_add_explicit(&recyclable_frees, 1, memory_order_relaxed);
        unpoison(block);
        smartcopy_pages_unmap(block.start, block.length);
    } else {
        free(block.start);
    }
    errno = error;
}
