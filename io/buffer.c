/* The memory behind a buffer: a block from malloc or a mapping, with a header before the data. */
#include "io/buffer.h"

#include "io/place.h"

#include <smartcopy/io.h>

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    HUGE_PAGE = 2 << 20,
    /* From here up a block holds a whole huge page wherever it starts. */
    ADVISED_MIN = 2 * HUGE_PAGE,
    /* Below this glibc's malloc recycles freed blocks, which beats any fresh page. */
    MAPPED_MIN = 32 << 20,
    /* A growing buffer is mapped early, because mremap needs no second copy of the data. */
    GROWING_MAPPED_MIN = 1 << 20,
};

struct block {
    char *start;
    size_t mapped; /* the length of the mapping, or 0 if `start` came from malloc */
};

static struct block *header_of(void *buffer)
{
    return (struct block *)buffer - 1;
}

/* A refusal is harmless: small pages serve. */
static void ask_for_huge_pages(char *start, size_t length)
{
    const size_t padding = padding_to((uintptr_t)start, HUGE_PAGE);
    (void)madvise(start + padding, (length - padding) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
}

/* Linux aligns a mapping of whole huge pages to one. */
static size_t mapping_length(size_t length)
{
    return length + padding_to(length, HUGE_PAGE);
}

static bool too_large(size_t size)
{
    if (size <= PTRDIFF_MAX - 2 * HUGE_PAGE)
        return false;
    errno = ENOMEM;
    return true;
}

/* Room for the header, `slack` and `size`; `start` is NULL on failure. */
static struct block block_new(size_t size, size_t slack, size_t mapped_min)
{
    if (too_large(size))
        return (struct block){0};
    const size_t length = sizeof(struct block) + slack + size;
    if (size < mapped_min) {
        char *const start = malloc(length);
        if (start && size >= ADVISED_MIN)
            ask_for_huge_pages(start, length);
        return (struct block){start, 0};
    }
    const size_t mapped = mapping_length(length);
    char *const start =
        mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) {
        errno = ENOMEM;
        return (struct block){0};
    }
    /* All of it: advice for a part would split the mapping, and mremap takes only one. */
    (void)madvise(start, mapped, MADV_HUGEPAGE);
    return (struct block){start, mapped};
}

static uintptr_t after_header(struct block block)
{
    return (uintptr_t)block.start + sizeof block;
}

static void *buffer_in(struct block block, size_t padding)
{
    if (!block.start)
        return NULL;
    void *const buffer = block.start + sizeof block + padding;
    *header_of(buffer) = block;
    return buffer;
}

static void *placed_buffer(size_t size, uint64_t file_offset, size_t mapped_min)
{
    const struct block block = block_new(size, SMARTCOPY_IO_SLACK, mapped_min);
    return buffer_in(block, io_padding(after_header(block), file_offset));
}

void *smartcopy_io_alloc(size_t size, uint64_t file_offset)
{
    return placed_buffer(size, file_offset, MAPPED_MIN);
}

void *smartcopy_io_alloc_direct(size_t size)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const struct block block = block_new(size, page, MAPPED_MIN);
    return buffer_in(block, padding_to(after_header(block), page));
}

/* Pages move whole, so the buffer keeps its place within one. */
static void *remap(void *buffer, size_t size)
{
    if (too_large(size))
        return NULL;
    struct block block = *header_of(buffer);
    const size_t padding = (uintptr_t)buffer - after_header(block);
    const size_t mapped = mapping_length(sizeof block + padding + size);
    block.start = mremap(block.start, block.mapped, mapped, MREMAP_MAYMOVE);
    if (block.start == MAP_FAILED) {
        errno = ENOMEM;
        return NULL;
    }
    block.mapped = mapped;
    return buffer_in(block, padding);
}

void *smartcopy_io_grow(void *buffer, size_t used, size_t size, uint64_t file_offset)
{
    if (header_of(buffer)->mapped)
        return remap(buffer, size);
    void *const grown = placed_buffer(size, file_offset, GROWING_MAPPED_MIN);
    if (grown) {
        smartcopy_memcpy(grown, buffer, used);
        smartcopy_io_free(buffer);
    }
    return grown;
}

void smartcopy_io_free(void *buffer)
{
    if (!buffer)
        return;
    const int error = errno;
    const struct block block = *header_of(buffer);
    if (block.mapped)
        munmap(block.start, block.mapped);
    else
        free(block.start);
    errno = error;
}
