#include "arena/heap.h"

#include "base/pages.h"

#include <stdlib.h>

static size_t whole_pages(size_t size)
{
    return round_up(size, smartcopy_page_size());
}

struct chunk *smartcopy_heap_new(size_t size, enum pages pages)
{
    if (size < MAPPED_CHUNK_MIN)
        return chunk_in(malloc(size), size);
    struct chunk *chunk = malloc(sizeof *chunk);
    void *memory = chunk ? smartcopy_pages_map_unadvised(whole_pages(size)) : NULL;
    if (!memory) {
        free(chunk);
        return NULL;
    }
    *chunk = (struct chunk){.memory = memory, .size = size, .zeroed = true};
    if (pages == HUGE_PAGES)
        smartcopy_heap_advise_huge(chunk);
    return chunk;
}

void smartcopy_heap_advise_huge(const struct chunk *chunk)
{
    smartcopy_pages_advise_huge(chunk->memory, whole_pages(chunk->size));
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
