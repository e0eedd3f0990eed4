/* What lies in an arena's private words, and the parts that the arena's files share. */
#ifndef ARENA_STATE_H
#define ARENA_STATE_H

#include "base/bytes.h"

#undef SMARTCOPY_ARENA_CHECKED /* the caller's choice: the library serves both kinds */
#include <smartcopy/arena.h>
#include <stdbool.h>

enum {
    BOTTOM_ALIGN = 16,
    TOP_ALIGN = 8, /* both are promised to the inline path: see arena.h */
    RED_ZONE = 16, /* above each block of an arena that poisons */
    FIRST_CHUNK = 4 << 10,
    MAX_CHUNK = 1 << 20,
};

/* A larger size or alignment is refused, so sums of a few of them cannot wrap. */
#define MAX_REQUEST (SIZE_MAX / 4)

struct span {
    uintptr_t bottom, top;
};

/* Sits just below the bytes that it describes, unless they are a mapping: see heap.h. Its size
 * shows in what a backing allocator is asked for. */
struct chunk {
    void *memory; /* as the backing allocator gave it */
    size_t size;
    uint64_t birth;
    union {
        struct { /* in use, or cached */
            struct chunk *next;
            struct chunk *interrupted; /* the current chunk when this one came into use */
            bool zeroed;               /* it came into use straight from Linux */
            bool solo;                 /* it is a mapping with one block, near its bottom */
        };
        struct { /* spare */
            struct chunk *child[2];
            size_t largest;
        };
    };
};

/* A cleanup or, with no function, a checked mark's witness. Lives in the arena. */
struct record {
    struct record *next;
    void (*cleanup)(void *data);
    union {
        void *data;
        struct {
            uint64_t serial;
            size_t used;
        } witness;
    };
};

/* Nothing points back at it, so an arena can move. */
struct __attribute__((may_alias)) state {
    struct chunk *current; /* NULL for the caller's buffer */
    struct chunk *in_use;  /* newest first */
    struct chunk *spare;   /* see spares.h */
    struct record *records;
    struct room *rooms;               /* see rooms.h */
    size_t chunk_count, record_count; /* lengths of in_use and records */
    size_t used_plus_top;             /* constant while the inline path runs */
    uintptr_t fence;                  /* top at the newest mark: the block there must not slide */
    size_t fenced_chunks;      /* chunk_count at the newest mark: those must not be remapped */
    struct span resized;       /* the block last resized, and how far it may grow in place */
    uint32_t identity, resets; /* what a mark must match; identity is 0 before the first */
    bool poisons;              /* under memcheck or ASan: see poison.h */
    bool own_heap;             /* chunks come from heap.h and cache.h */
    bool no_heap;
    uint64_t open_marks; /* see scope.c */
    size_t abandoned;    /* bytes that blocks left behind when they grew by a small step */
    uint64_t births;     /* of chunks and witnesses */
    size_t held, spare_bytes;
    size_t first_chunk, next_chunk, max_chunk, limit; /* 0 for the default */
    struct span buffer;
    void *(*allocate)(void *context, size_t size);
    void (*release)(void *context, void *chunk, size_t size);
    int (*out_of_memory)(void *context, smartcopy_arena *arena, size_t size);
    void *context;
};

_Static_assert(sizeof(struct state) <= sizeof(((smartcopy_arena *)0)->private_), "fixed by ABI");

static inline struct state *state_of(const smartcopy_arena *arena)
{
    return (struct state *)arena->private_;
}

static inline uintptr_t round_down(uintptr_t value, size_t align)
{
    return value & ~(uintptr_t)(align - 1);
}

static inline uintptr_t round_up(uintptr_t value, size_t align)
{
    return round_down(value + align - 1, align);
}

static inline bool is_power_of_two(size_t value)
{
    return value != 0 && (value & (value - 1)) == 0;
}

static inline uint64_t scramble(uint64_t value)
{
    const uint64_t golden = 0x9e3779b97f4a7c15U, spread = value * golden;
    return (spread ^ spread >> 32) * golden;
}

/* Makes a chunk of an allocator's block, or passes its NULL on. */
static inline struct chunk *chunk_in(void *memory, size_t size)
{
    if (!memory)
        return NULL;
    const size_t padding = padding_to((uintptr_t)memory, _Alignof(struct chunk));
    struct chunk *chunk = (void *)((char *)memory + padding);
    *chunk = (struct chunk){.memory = memory, .size = size};
    return chunk;
}

static inline bool is_mapped(const struct chunk *chunk)
{
    return (uintptr_t)chunk - (uintptr_t)chunk->memory >= _Alignof(struct chunk);
}

static inline void push_chunk(struct chunk **list, struct chunk *chunk)
{
    chunk->next = *list;
    *list = chunk;
}

static inline struct chunk *pop_chunk(struct chunk **list)
{
    struct chunk *chunk = *list;
    *list = chunk->next;
    return chunk;
}

static inline void push_record(struct state *state, struct record *slot, struct record record)
{
    record.next = state->records;
    *slot = record;
    state->records = slot;
    state->record_count++;
}

static inline const struct record *pop_record(struct state *state)
{
    const struct record *record = state->records;
    state->records = record->next;
    state->record_count--;
    if ((const void *)record == state->rooms)
        state->rooms = NULL;
    return record;
}

/* The top is on a cache line, so that blocks of whole lines straddle none. */
static inline struct span span_of(const struct chunk *chunk)
{
    const uintptr_t memory = (uintptr_t)chunk->memory;
    return (struct span){is_mapped(chunk) ? memory : round_up((uintptr_t)(chunk + 1), BOTTOM_ALIGN),
                         round_down(memory + chunk->size, LINE_BYTES)};
}

static inline struct span current_span(const struct state *state)
{
    return state->current ? span_of(state->current) : state->buffer;
}

static inline struct span free_span(const smartcopy_arena *arena)
{
    return (struct span){current_span(state_of(arena)).bottom, (uintptr_t)arena->top_};
}

static inline size_t bytes_used(const smartcopy_arena *arena)
{
    return state_of(arena)->used_plus_top - (uintptr_t)arena->top_;
}

static inline bool is_empty(const smartcopy_arena *arena)
{
    return bytes_used(arena) == 0 && state_of(arena)->record_count == 0;
}

/* `top` lies in the current chunk. An arena that poisons looks full to the inline path. */
static inline void set_position(smartcopy_arena *arena, uintptr_t top, size_t used)
{
    struct state *state = state_of(arena);
    arena->top_ = top;
    arena->bottom_ = state->poisons ? top : current_span(state).bottom;
    state->used_plus_top = used + top;
}

/* The highest address in `span` for a block, or 0. */
static inline uintptr_t place(struct span span, size_t size, size_t align)
{
    if (size > span.top - span.bottom)
        return 0;
    const uintptr_t block = round_down(span.top - size, align);
    return block >= span.bottom ? block : 0;
}

enum purpose { TO_KEEP, TO_GROW }; /* of a block */

/* alloc.c: a block of at least a byte, or NULL. Leaves errno and the handler alone. */
void *smartcopy_arena_try_alloc(smartcopy_arena *arena, size_t size, size_t align,
                                enum purpose purpose);

/* alloc.c: the same for a record of the arena's own, which does not count as used. */
void *smartcopy_arena_alloc_note(smartcopy_arena *arena, size_t size);

/* resize.c: only the last block's space can be used again. */
void smartcopy_arena_free_block(smartcopy_arena *arena, void *block, size_t size);

/* resize.c: as realloc from *size to `wanted`, but settles for `least`. Updates *size. */
void *smartcopy_arena_grow(smartcopy_arena *arena, void *block, size_t *size, size_t least,
                           size_t wanted, size_t align);

#endif
