/* The cache belongs to the process, so a thread that exits leaves nothing of its own behind. It is
 * split into shards only for speed: a thread tries its home shard first, and then the others.
 *
 * Nobody ever waits for a shard; one that is busy is passed over. So the child of a fork cannot
 * deadlock. At worst it goes without a shard that another thread held at that moment. */
#include "arena/heap.h"
#include "base/near.h"
#include "base/size.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    CACHE_DEFAULT_LIMIT = 64 << 20,
    SHARD_COUNT = 32,
    /* A shard keeps this much of its share of the limit while its chunks are out, so that small
     * arenas write to no cache line that other threads use. */
    SHARD_MAX_CREDIT = 256 << 10,
};

enum { SHARD_BUSY = 1, SHARD_TO_DRAIN = 2 };

struct shard {
    _Alignas(2 * LINE_BYTES) atomic_uint flags;
    atomic_size_t bytes; /* on the shelf; others read it to pass over an empty shard */
    size_t credit;       /* reserved, and not filled */
    struct chunk *shelf;
};

static NEAR_CODE struct shard cache_shards[SHARD_COUNT];
static atomic_size_t cache_limit = CACHE_DEFAULT_LIMIT;
static NEAR_CODE _Alignas(2 * LINE_BYTES) struct {
    atomic_size_t reserved;                       /* the bytes and the credit of all shards */
    _Alignas(2 * LINE_BYTES) atomic_bool flooded; /* see make_cache_room */
} cache_use;

/* Modulo SHARD_COUNT, the shard that this thread tries first. */
static unsigned home_shard(void)
{
    static NEAR_CODE atomic_uint threads;
    static _Thread_local unsigned number; /* from 1 */
    if (!number)
        number = ++threads;
    return number;
}

static void set_shard_bytes(struct shard *shard, size_t bytes)
{
    atomic_store_explicit(&shard->bytes, bytes, memory_order_relaxed);
}

static bool lock_shard(struct shard *shard)
{
    unsigned idle = 0;
    return atomic_compare_exchange_strong(&shard->flags, &idle, SHARD_BUSY);
}

/* Empties a shard, or leaves that to the thread that holds it. Returns the bytes freed. */
static size_t drain_shard(struct shard *shard)
{
    if (atomic_fetch_or(&shard->flags, SHARD_BUSY | SHARD_TO_DRAIN))
        return 0;
    struct chunk *shelf = shard->shelf;
    shard->shelf = NULL;
    const size_t bytes = shard->bytes;
    cache_use.reserved -= bytes + shard->credit;
    shard->credit = 0;
    set_shard_bytes(shard, 0);
    shard->flags = 0;

    while (shelf)
        smartcopy_heap_free(unshelve(&shelf, 0, SIZE_MAX, SMALLEST));
    return bytes;
}

static void unlock_shard(struct shard *shard)
{
    if (atomic_exchange(&shard->flags, 0) & SHARD_TO_DRAIN)
        drain_shard(shard);
}

static void credit_shard(struct shard *shard, size_t size)
{
    const size_t credit = shard->credit + size;
    shard->credit = smaller(credit, SHARD_MAX_CREDIT);
    if (credit > SHARD_MAX_CREDIT)
        cache_use.reserved -= credit - SHARD_MAX_CREDIT;
    set_shard_bytes(shard, shard->bytes - size);
}

struct chunk *smartcopy_cache_take(size_t least, size_t most, enum choice choice)
{
    for (unsigned home = home_shard(), i = 0; i < SHARD_COUNT; i++) {
        struct shard *shard = &cache_shards[(home + i) % SHARD_COUNT];
        if (shard->bytes < least || !lock_shard(shard))
            continue;
        struct chunk *chunk = unshelve(&shard->shelf, least, most, choice);
        if (chunk)
            credit_shard(shard, chunk->size);
        unlock_shard(shard);
        if (chunk)
            return chunk;
    }
    if (cache_use.flooded)
        cache_use.flooded = false;
    return NULL;
}

/* Counts `size` more bytes in a shard, if the limit allows. */
static bool debit_shard(struct shard *shard, size_t size)
{
    const size_t credit = smaller(shard->credit, size), more = size - credit;
    if (more && atomic_fetch_add(&cache_use.reserved, more) + more > cache_limit) {
        cache_use.reserved -= more;
        return false;
    }
    shard->credit -= credit;
    set_shard_bytes(shard, shard->bytes + size);
    return true;
}

/* No one chunk may push out all the others. */
static bool is_cacheable(const struct chunk *chunk)
{
    return !cache_use.flooded && chunk->size <= cache_limit / 4 * 3;
}

/* Moves chunks from the head of the list to a shard, until one does not go in. */
static void add_to_cache(struct chunk **list)
{
    for (unsigned home = home_shard(), i = 0; i < SHARD_COUNT; i++) {
        struct shard *shard = &cache_shards[(home + i) % SHARD_COUNT];
        if (!lock_shard(shard))
            continue;
        while (*list && is_cacheable(*list) && debit_shard(shard, (*list)->size))
            shelve(&shard->shelf, pop_chunk(list));
        unlock_shard(shard);
        return;
    }
}

/* Old mappings give way to new chunks. A cache that is full without any has been flooded by small
 * arenas, and one of their chunks at the top of malloc's heap would keep all that lies below it
 * from going back to Linux. So all go, and none is kept until an arena asks for one again. */
static void make_cache_room(void)
{
    struct chunk *mapping = smartcopy_cache_take(LARGE, SIZE_MAX, LARGEST);
    if (mapping) {
        smartcopy_heap_free(mapping);
    } else {
        cache_use.flooded = true;
        smartcopy_arena_cache_release();
    }
}

void smartcopy_cache_put(struct chunk *list)
{
    while (list) {
        add_to_cache(&list);
        if (list && is_cacheable(list))
            make_cache_room();
        else if (list)
            smartcopy_heap_free(pop_chunk(&list));
    }
}

size_t smartcopy_arena_cache_release(void)
{
    size_t bytes = 0;
    for (size_t i = 0; i < SHARD_COUNT; i++)
        bytes += drain_shard(&cache_shards[i]);
    return bytes;
}

size_t smartcopy_arena_cache_limit(size_t limit)
{
    const size_t before = atomic_exchange(&cache_limit, limit);
    if (limit < before)
        smartcopy_arena_cache_release();
    return before;
}

__attribute__((constructor)) static void read_cache_limit(void)
{
    const char *text = secure_getenv("SMARTCOPY_ARENA_CACHE");
    size_t limit;
    if (text && smartcopy_size_parse(text, strlen(text), &limit))
        smartcopy_arena_cache_limit(limit);
}

/* For dlclose. An arena that a later destructor destroys finds the cache turned off. */
__attribute__((destructor)) static void close_cache(void)
{
    cache_limit = 0;
    if (cache_use.reserved)
        smartcopy_arena_cache_release();
}
