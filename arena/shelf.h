/* A shelf holds unused chunks by size: an arena's spares, or a shard of the cache. It is a list of
 * piles through `larger`, and each pile is a list through `next`. Sizes come in eight classes for
 * each doubling, and a class has two piles at most. So no search grows with the count of chunks. */
#ifndef ARENA_SHELF_H
#define ARENA_SHELF_H

#include "arena/state.h"

enum { CLASSES_PER_DOUBLING = 8 };

enum choice { SMALLEST, LARGEST };

/* The highest power of two in a value that is not 0. */
static inline size_t leading_bit(size_t value)
{
    return (size_t)1 << (63 - __builtin_clzll(value));
}

static inline size_t class_step(size_t size)
{
    return leading_bit(size / CLASSES_PER_DOUBLING | BOTTOM_ALIGN);
}

static inline size_t round_to_class(size_t size)
{
    return round_up(size, class_step(size));
}

/* Chunks of exactly a class's size have one pile, and those with a header on top have another. */
static inline void shelve(struct chunk **shelf, struct chunk *chunk)
{
    const size_t class_size = round_down(chunk->size, class_step(chunk->size));
    chunk->pile = class_size + (chunk->size != class_size);
    while (*shelf && (*shelf)->pile < chunk->pile)
        shelf = &(*shelf)->larger;
    chunk->next = *shelf && (*shelf)->pile == chunk->pile ? *shelf : NULL;
    chunk->larger = chunk->next ? chunk->next->larger : *shelf;
    *shelf = chunk;
}

/* Takes the top of a pile, with a size from `least` up to `most`. NULL if there is none. */
static inline struct chunk *unshelve(struct chunk **shelf, size_t least, size_t most,
                                     enum choice choice)
{
    struct chunk **found = NULL;
    for (; *shelf && (*shelf)->size <= most; shelf = &(*shelf)->larger) {
        if ((*shelf)->size >= least)
            found = shelf;
        if (found && choice == SMALLEST)
            break;
    }
    if (!found)
        return NULL;
    struct chunk *chunk = *found;
    if (chunk->next)
        chunk->next->larger = chunk->larger;
    *found = chunk->next ? chunk->next : chunk->larger;
    return chunk;
}

#endif
