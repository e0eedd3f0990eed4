#include "arena/heap.h"

#include "base/pages.h"

#include <stdlib.h>
#include <sys/mman.h>

static size_t whole_pages(size_t size)
{
    return round_up(size, smartcopy_page_size());
}

static void *map_chunk(size_t length, enum pages pages)
{
    if (pages == HUGE_PAGES)
        return smartcopy_pages_map(length);
    void *memory = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

struct chunk *smartcopy_heap_new(size_t size, enum pages pages)
{
    if (size < MAPPED_CHUNK_MIN)
        return chunk_in(malloc(size), size);
    struct chunk *chunk = malloc(sizeof *chunk);
    void *memory = chunk ? map_chunk(whole_pages(size), pages) : NULL;
    if (!memory) {
        free(chunk);
        return NULL;
    }
    *chunk = (struct chunk){.memory = memory, .size = size, .zeroed = true};
    return chunk;
}

bool smartcopy_heap_remap(struct chunk *chunk, size_t size)
{
    void *memory =
        smartcopy_pages_remap(chunk->memory, whole_pages(chunk->size), whole_pages(size));
    if (!memory)
        return false;
    chunk->memory = memory;
    chunk->size = size;
    return true;
}

void smartcopy_heap_free(struct chunk *chunk)
{
    if (is_mapped(chunk))
        smartcopy_pages_unmap(chunk->memory, whole_pages(chunk->size));
    free(chunk);
}
