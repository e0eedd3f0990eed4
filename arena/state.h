/* What lies in an arena's private words. The whole design is these rules:
 *
 * 1. Blocks are cut from a stack of chunks, which double in size. The *position* counts the bytes
 *    of that stack down to `top_`. A large block that does not fit has a chunk to itself instead.
 * 2. A *room* says how far a block may grow where it is. Every large block has one, and so has a
 *    block that was moved to grow by a small step: it gets twice its size. Growing within a room
 *    changes no byte and no count, so it is allowed under any mark. That makes growth linear.
 * 3. Rooms and cleanups are stamped by the arena's *clock*. A *mark* is a position and a time, and
 * a rewind frees all that lies past the one or was born after the other.
 * 4. The *fence* is the mark that was last taken or rewound to. What is older than the fence is
 *    never moved, shrunk or freed.
 * 5. A freed chunk becomes a *spare*. Spares lie on a *shelf*, in *piles* of about one size
 *    (shelf.h), and are kept only within a multiple of the arena's peak use (chunks.c). destroy
 *    gives all chunks to the process's cache.
 * 6. Under the *tools*, valgrind and the sanitizers, the same rules apply. Blocks get red zones,
 *    and heap.c takes everything from malloc.
 *
 * tests/arena/model.h checks what follows from them after every call. */
#ifndef ARENA_STATE_H
#define ARENA_STATE_H

#include "base/bytes.h"
#include "base/poison.h"

/* The library is not instrumented, so its copies of the inline functions must tell the tools. */
#define SMARTCOPY_ARENA_LIBRARY_
#undef SMARTCOPY_ARENA_CHECKED /* the caller's choice: the library serves both kinds */
#include "arena/internal.h"

enum {
    BOTTOM_ALIGN = 16,
    TOP_ALIGN = 8, /* both are promised to the inline path: see arena.h */
    RED_ZONE = 16, /* above each block of an arena that poisons */
    FIRST_CHUNK = 4 << 10,
    MAX_CHUNK = 1 << 20,
    /* A block of this size is large, and a chunk of our own heap is a mapping. */
    LARGE = SMARTCOPY_ARENA_LARGE_,
};

/* A larger size or alignment is refused, so sums of a few of them cannot wrap. */
#define MAX_REQUEST (SIZE_MAX / 4)

struct span {
    uintptr_t bottom, top;
};

/* Lies just above the bytes that it describes or, for a large block, after its chunk's header. */
struct room {
    struct room *older, *newer;
    struct room *child[2]; /* see rooms.c */
    uint64_t birth;
    struct span span; /* from the block's address to as far as it may grow */
    size_t open;      /* how much of that the tools let the program use */
    bool large;
    bool sparse; /* a large calloc, of which the program may touch little */
};

enum advice { NO_ADVICE, SMALL_PAGES, HUGE_PAGES };

/* Lies just below the bytes that it describes, unless they are a mapping: see heap.h. */
struct chunk {
    struct chunk *next;
    struct chunk *larger; /* this and the next: see shelf.h */
    size_t pile;
    void *memory; /* as its source gave it */
    size_t size;
    bool mapped;
    enum advice advice;
};

/* The header of a chunk that has, or may come to have, one large block. */
struct large {
    struct chunk chunk;
    struct room room;
};

/* A cleanup or, with no function, a *witness*, whose loss shows a checked mark to be stale. */
struct record {
    struct record *next;
    uint64_t birth;
    void (*cleanup)(void *data);
    union {
        void *data;
        size_t used; /* by the arena when the witness was left */
    };
};

/* Nothing points back at it, so an arena can move. */
struct __attribute__((may_alias)) state {
    struct span span;     /* of the newest chunk; with none, of the caller's buffer */
    size_t base;          /* the position at span.top */
    size_t used_plus_top; /* constant while the inline path runs */
    struct chunk *chunks; /* newest first */
    size_t chunk_count;
    struct record *records;         /* newest first */
    struct room *rooms, *room_tree; /* newest first, and by address */

    uint64_t clock, reset_time, fence_time;
    size_t fence_position;
    uint64_t identity; /* given with the first mark */

    struct chunk *spares; /* a shelf */
    size_t held, spare_bytes, peak_used;

    bool ready;                           /* the next two are set */
    bool poisons;                         /* memcheck, ASan or MSan watches */
    bool cached;                          /* chunks come from the cache and go back there */
    size_t first_chunk, max_chunk, limit; /* 0 for the default */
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

static inline size_t length_of(struct span span)
{
    return span.top - span.bottom;
}

/* The top is on a cache line, so that blocks of whole lines straddle none. */
static inline struct span span_of(const struct chunk *chunk)
{
    const uintptr_t memory = (uintptr_t)chunk->memory;
    return (struct span){chunk->mapped ? memory : round_up((uintptr_t)(chunk + 1), BOTTOM_ALIGN),
                         round_down(memory + chunk->size, LINE_BYTES)};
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

static inline size_t position_of(const smartcopy_arena *arena)
{
    const struct state *state = state_of(arena);
    return state->base + (state->span.top - (uintptr_t)arena->top_);
}

static inline size_t bytes_used(const smartcopy_arena *arena)
{
    return state_of(arena)->used_plus_top - (uintptr_t)arena->top_;
}

static inline void set_used(smartcopy_arena *arena, size_t used)
{
    state_of(arena)->used_plus_top = used + (uintptr_t)arena->top_;
}

/* For the end of each call that takes memory. What the inline path adds is less than a chunk. */
static inline void note_peak(smartcopy_arena *arena)
{
    state_of(arena)->peak_used = larger(state_of(arena)->peak_used, bytes_used(arena));
}

/* An arena that poisons looks full to the inline path, so every allocation comes out of line. */
static inline void set_top(smartcopy_arena *arena, uintptr_t top, size_t used)
{
    const struct state *state = state_of(arena);
    arena->top_ = top;
    arena->bottom_ = state->poisons ? top : state->span.bottom;
    set_used(arena, used);
}

static inline void set_access(const struct state *state, uintptr_t from, uintptr_t to,
                              enum access access)
{
    if (state->poisons && from < to)
        smartcopy_poison_set(from, to, access);
}

static inline size_t red_zone(const struct state *state)
{
    return state->poisons ? RED_ZONE : 0;
}

#endif
