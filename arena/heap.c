#include "arena/heap.h"

#include "base/machine.h"
#include "base/pages.h"

#include <stdlib.h>
#include <sys/mman.h>

static size_t whole_pages(size_t size)
{
    return round_up(size, page_bytes());
}

static void *map_memory(size_t size)
{
    if (smartcopy_heap_checked())
        return aligned_alloc(PAGE_BYTES, round_up(size, PAGE_BYTES));
    return smartcopy_pages_map(whole_pages(size));
}

struct chunk *smartcopy_chunk_in(void *memory, size_t size)
{
    if (!memory)
        return NULL;
    const size_t padding = padding_to((uintptr_t)memory, _Alignof(struct chunk));
    struct chunk *chunk = (void *)((char *)memory + padding);
    *chunk = (struct chunk){.memory = memory, .size = size};
    return chunk;
}

struct chunk *smartcopy_heap_new(size_t size)
{
    if (size < LARGE)
        return smartcopy_chunk_in(malloc(size), size);
    struct large *header = malloc(sizeof *header);
    void *memory = header ? map_memory(size) : NULL;
    if (!memory) {
        free(header);
        return NULL;
    }
    header->chunk = (struct chunk){.memory = memory, .size = size, .mapped = true};
    return &header->chunk;
}

void smartcopy_heap_free(struct chunk *chunk)
{
    if (chunk->mapped && smartcopy_heap_checked())
        free(chunk->memory);
    else if (chunk->mapped)
        smartcopy_pages_unmap(chunk->memory, whole_pages(chunk->size));
    free(chunk);
}

bool smartcopy_heap_remap(struct chunk *chunk, size_t size)
{
    const struct room *room = &((struct large *)chunk)->room;
    void *memory;
    if (!smartcopy_heap_checked()) {
        memory = smartcopy_pages_remap(chunk->memory, whole_pages(chunk->size), whole_pages(size));
    } else if ((memory = map_memory(size))) {
        smartcopy_checked_copy((char *)memory + (room->span.bottom - (uintptr_t)chunk->memory),
                               (void *)room->span.bottom, room->open);
        free(chunk->memory);
    }
    if (!memory)
        return false;
    chunk->memory = memory;
    chunk->size = size;
    if (size >= HUGE_PAGE_BYTES && !room->sparse)
        smartcopy_heap_advise(chunk, HUGE_PAGES);
    return true;
}

void smartcopy_heap_advise(struct chunk *chunk, enum advice advice)
{
    if (!chunk->mapped || chunk->advice == advice || smartcopy_heap_checked())
        return;
    chunk->advice = advice;
    smartcopy_pages_advise(chunk->memory, whole_pages(chunk->size),
                           advice == HUGE_PAGES ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

bool smartcopy_heap_clear(struct chunk *chunk)
{
    smartcopy_heap_advise(chunk, SMALL_PAGES);
    return !smartcopy_heap_checked() &&
           smartcopy_pages_advise(chunk->memory, whole_pages(chunk->size), MADV_DONTNEED);
}
