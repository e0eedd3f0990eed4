/* The cache belongs to the process, so a thread that exits leaves nothing of its own behind. It is
 * split into shards only for speed: a thread tries its home shard first, and then the others.
 *
 * Nobody ever waits for a shard; one that is busy is passed over. So the child of a fork cannot
 * deadlock. At worst it goes without a shard that another thread held at that moment. */
#include "arena/cache.h"

#include "arena/heap.h"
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
    /* Eight bins for each doubling of the size, from 2^7 to 2^27. */
    BIN_FLOOR = 1 << 7,
    BIN_CEILING = 1 << 27,
    BIN_COUNT = 8 * (27 - 7 + 1),
    /* A bin holds several sizes. A search gives up on it after this many chunks. */
    BIN_SEARCH_MAX = 8,
};

enum { SHARD_BUSY = 1, SHARD_TO_DRAIN = 2 };

struct shard {
    _Alignas(2 * LINE_BYTES) atomic_uint flags;
    atomic_size_t bytes; /* in the bins; others read it to pass over an empty shard */
    size_t credit;       /* reserved, and not filled */
    struct chunk *bins[BIN_COUNT];
};

static struct shard cache_shards[SHARD_COUNT];
static atomic_size_t cache_limit = CACHE_DEFAULT_LIMIT;
static _Alignas(2 * LINE_BYTES) struct {
    atomic_size_t reserved;                       /* the bytes and the credit of all shards */
    _Alignas(2 * LINE_BYTES) atomic_bool flooded; /* see make_cache_room */
} cache_use;

static struct shard *home_shard(void)
{
    static atomic_uint threads;
    static _Thread_local struct shard *home;
    if (!home)
        home = &cache_shards[threads++ % SHARD_COUNT];
    return home;
}

/* The next to try, or NULL after a whole round. */
static struct shard *next_shard(struct shard *shard, const struct shard *home)
{
    shard = shard + 1 < cache_shards + SHARD_COUNT ? shard + 1 : cache_shards;
    return shard == home ? NULL : shard;
}

/* A power of two is the last size in its bin, apart from the chunks that are a header larger. */
static size_t bin_of(size_t size)
{
    const unsigned last = (unsigned)smaller(larger(size, BIN_FLOOR), BIN_CEILING) - 1;
    const unsigned shift = 31 - 3 - (unsigned)__builtin_clz(last);
    return 8 * (shift - 3) + (last >> shift) % 8;
}

static size_t shard_bytes(const struct shard *shard)
{
    return atomic_load_explicit(&shard->bytes, memory_order_relaxed);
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
    struct chunk *bins[BIN_COUNT];
    memcpy(bins, shard->bins, sizeof bins);
    memset(shard->bins, 0, sizeof bins);
    const size_t bytes = shard_bytes(shard);
    cache_use.reserved -= bytes + shard->credit;
    shard->credit = 0;
    set_shard_bytes(shard, 0);
    shard->flags = 0;

    for (size_t bin = 0; bin < BIN_COUNT; bin++)
        while (bins[bin])
            smartcopy_heap_free(pop_chunk(&bins[bin]));
    return bytes;
}

static void unlock_shard(struct shard *shard)
{
    if (atomic_exchange(&shard->flags, 0) & SHARD_TO_DRAIN)
        drain_shard(shard);
}

static struct chunk *unlink_from_bins(struct shard *shard, size_t least, size_t most)
{
    struct chunk **bin = &shard->bins[bin_of(most)];
    if (*bin && (*bin)->size == most) /* as it nearly always is */
        return pop_chunk(bin);
    for (struct chunk **const lowest = &shard->bins[bin_of(least)];; bin--) {
        struct chunk **link = bin;
        for (int seen = 0; *link && seen < BIN_SEARCH_MAX; seen++, link = &(*link)->next)
            if ((*link)->size >= least && (*link)->size <= most)
                return pop_chunk(link);
        if (bin == lowest)
            return NULL;
    }
}

static inline struct chunk *take_from_shard(struct shard *shard, size_t least, size_t most)
{
    if (shard_bytes(shard) < least || !lock_shard(shard))
        return NULL;
    struct chunk *chunk = unlink_from_bins(shard, least, most);
    if (chunk) {
        const size_t credit = shard->credit + chunk->size;
        shard->credit = smaller(credit, SHARD_MAX_CREDIT);
        if (credit > SHARD_MAX_CREDIT)
            cache_use.reserved -= credit - SHARD_MAX_CREDIT;
        set_shard_bytes(shard, shard_bytes(shard) - chunk->size);
    }
    unlock_shard(shard);
    return chunk;
}

struct chunk *smartcopy_cache_take(size_t least, size_t most)
{
    for (struct shard *home = home_shard(), *shard = home; shard; shard = next_shard(shard, home)) {
        struct chunk *chunk = take_from_shard(shard, least, most);
        if (chunk)
            return chunk;
    }
    if (cache_use.flooded)
        cache_use.flooded = false;
    return NULL;
}

static bool reserve_in_cache(size_t size)
{
    size_t reserved = cache_use.reserved;
    do {
        if (reserved + size > cache_limit)
            return false;
    } while (!atomic_compare_exchange_weak(&cache_use.reserved, &reserved, reserved + size));
    return true;
}

static bool add_to_shard(struct shard *shard, struct chunk **list)
{
    const size_t size = (*list)->size, credit = smaller(shard->credit, size);
    if (credit < size && !reserve_in_cache(size - credit))
        return false;
    shard->credit -= credit;
    set_shard_bytes(shard, shard_bytes(shard) + size);
    struct chunk *chunk = pop_chunk(list);
    chunk->zeroed = false;
    push_chunk(&shard->bins[bin_of(size)], chunk);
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
    for (struct shard *home = home_shard(), *shard = home; shard; shard = next_shard(shard, home)) {
        if (lock_shard(shard)) {
            while (*list && is_cacheable(*list) && add_to_shard(shard, list))
                continue;
            unlock_shard(shard);
            return;
        }
    }
}

/* Old mappings give way to new chunks. A cache that is full without any has been flooded by small
 * arenas, and one of their chunks at the top of malloc's heap would keep all that lies below it
 * from going back to Linux. So all go, and none is kept until an arena asks for one again. */
static void make_cache_room(void)
{
    struct chunk *mapping = smartcopy_cache_take(MAPPED_CHUNK_MIN, SIZE_MAX);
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
        if (!is_cacheable(list)) {
            smartcopy_heap_free(pop_chunk(&list));
            continue;
        }
        add_to_cache(&list);
        if (list && is_cacheable(list))
            make_cache_room();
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
