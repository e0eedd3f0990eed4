/* Plays a string of bytes as calls on an arena, and checks each against a plain list of what must
 * be alive, and against the arena's bounds. The property test feeds it seeded bytes, the fuzzer its
 * own. Most arenas have the default options, and a quarter of the blocks are large. */
#ifndef TESTS_ARENA_MODEL_H
#define TESTS_ARENA_MODEL_H

#include "tests/arena/backing.h" /* first, for the inline functions as a user gets them */

#include "arena/state.h"

#include <fcntl.h>
#include <smartcopy/io.h>

enum { MAX_BLOCKS = 64, MAX_MARKS = 8, MAX_CLEANUPS = 32, MAX_CALLS = 500, MAX_SIZE = 6 << 20 };

/* Set while other threads may fill the cache between two calls. */
static bool cache_is_shared;

/* Dies when `depth` marks no longer stand. */
struct block {
    unsigned char *data;
    size_t size, phase, depth;
    bool extends; /* a block from before a mark, which grew in place */
};

struct model {
    const uint8_t *script, *end;
    smartcopy_arena *arena, homes[2];
    smartcopy_arena_options options;
    struct backing *backing; /* on its own heap, it only counts and refuses: see system.h */
    bool own_heap;
    struct block blocks[MAX_BLOCKS];
    struct {
        smartcopy_mark mark;
        size_t used, cleanups;
    } marks[MAX_MARKS];
    struct model *cleanups[MAX_CLEANUPS]; /* each is given the address of its own entry */
    size_t block_count, depth, cleanup_count;
    size_t used, peak;           /* before the call that is being played, and the most so far */
    smartcopy_buffer buffers[2]; /* of the innermost scope */
};

static size_t take(struct model *m, size_t bound)
{
    return m->script < m->end ? *m->script++ % bound : 0;
}

static size_t take_size(struct model *m)
{
    static const size_t scales[] = {0, 0, 1, 4, 64, 512, 4096, 16384};
    const size_t scale = scales[take(m, 8)], steps = take(m, 256);
    return scale * steps + take(m, 64);
}

static size_t take_align(struct model *m)
{
    static const size_t aligns[] = {1, 1, 1, 2, 4, 8, 8, 16, 16, 32, 64, 4096, 65536};
    const size_t index = take(m, 14);
    return index < 13 ? aligns[index] : (size_t)1 << take(m, 23);
}

/* A block is stamped at each of its first bytes, sparsely after them, and at its last. */
static size_t next_stamp(size_t offset, size_t size)
{
    return offset + 1 == size ? size
                              : smaller(offset < 300 ? offset + 1 : offset + 60001, size - 1);
}

static unsigned char stamp_at(size_t offset, size_t phase)
{
    return (unsigned char)((offset + phase) % 251 + 1);
}

static void stamp(struct block block)
{
    for (size_t i = 0; i < block.size; i = next_stamp(i, block.size))
        block.data[i] = stamp_at(i, block.phase);
}

static void check_stamps(struct block block, size_t kept)
{
    for (size_t i = 0; i < kept; i = next_stamp(i, block.size))
        REQUIRE(block.data[i] == stamp_at(i, block.phase));
}

static struct block block_of(const smartcopy_buffer *buffer)
{
    return (struct block){.data = buffer->data, .size = buffer->size};
}

static void check_all(const struct model *m)
{
    size_t alive = 0;
    for (size_t i = 0; i < m->block_count; i++) {
        check_stamps(m->blocks[i], m->blocks[i].size);
        alive += m->blocks[i].extends ? 0 : m->blocks[i].size;
    }
    for (size_t i = 0; i < 2; i++)
        check_stamps(block_of(&m->buffers[i]), m->buffers[i].size);
    REQUIRE(alive <= smartcopy_arena_bytes_used(m->arena));
}

static void check_bounds(struct model *m)
{
    const size_t held = smartcopy_arena_bytes_held(m->arena);
    m->used = smartcopy_arena_bytes_used(m->arena);
    m->peak = larger(m->peak, m->used);
    REQUIRE(m->used <= held + m->options.buffer_size);
    REQUIRE(held <= 3 * m->peak + 4 * MIB);
    REQUIRE(m->own_heap || held == m->backing->bytes);
    REQUIRE(!m->options.limit || held <= m->options.limit);
}

static bool may_run_short(const struct model *m)
{
    return m->backing->refusals || m->options.limit || m->options.flags;
}

/* Whether nothing but Linux decides which pages are resident. */
static bool has_plain_mappings(const struct model *m)
{
    return m->own_heap && !may_run_short(m) && !m->options.buffer_size && !smartcopy_heap_checked();
}

/* Whether a call succeeded. It may fail only for a reason, and must then use nothing; and if the
 * reason is a refusal, the cache must have been emptied. */
static bool granted(const struct model *m, const void *result)
{
    REQUIRE(result || (errno == ENOMEM && may_run_short(m)));
    REQUIRE(result || smartcopy_arena_bytes_used(m->arena) == m->used);
    REQUIRE(result || m->options.limit || m->options.flags || cache_is_shared ||
            !smartcopy_arena_cache_release());
    return result;
}

/* Checks the place of a new block, and stamps it. */
static void adopt(struct model *m, struct block block, size_t align)
{
    REQUIRE((uintptr_t)block.data % align == 0);
    if (!block.size)
        return;
    REQUIRE(m->own_heap || backing_holds(m->backing, block.data, block.size) ||
            lies_within(block.data, block.size, m->options.buffer, m->options.buffer_size));
    for (const struct block *b = m->blocks; b < m->blocks + m->block_count; b++)
        REQUIRE((block.extends && block.data == b->data) ||
                (uintptr_t)block.data + block.size <= (uintptr_t)b->data ||
                (uintptr_t)b->data + b->size <= (uintptr_t)block.data);
    stamp(block);
    block.depth = m->depth;
    if (m->block_count < MAX_BLOCKS)
        m->blocks[m->block_count++] = block;
}

static void play_alloc(struct model *m)
{
    const size_t kind = take(m, 5), phase = take(m, 256);
    size_t size = take_size(m), align = take_align(m);
    unsigned char *data;
    if (kind == 0) /* these reach the inline path's other two forms */
        data = smartcopy_arena_alloc(m->arena, size = 24, align = 8);
    else if (kind == 1)
        data = smartcopy_arena_alloc(m->arena, size, align = 16);
    else if (kind == 2)
        data = smartcopy_arena_calloc(m->arena, 1, size, align);
    else
        data = smartcopy_arena_alloc(m->arena, size, align);
    if (!granted(m, data))
        return;
    const size_t charged = smartcopy_arena_bytes_used(m->arena) - m->used;
    REQUIRE(charged >= size && charged < size + 2 * align);
    if (kind == 2 && size >= SMARTCOPY_ARENA_LARGE_ && has_plain_mappings(m))
        REQUIRE(resident_bytes(data, size) == 0);
    for (size_t i = 0; kind == 2 && i < size; i = next_stamp(i, size))
        REQUIRE(data[i] == 0);
    adopt(m, (struct block){.data = data, .size = size, .phase = phase}, align);
}

static size_t resident_in_chunks(const smartcopy_arena *arena)
{
    size_t bytes = 0;
    for (const struct chunk *chunk = state_of(arena)->chunks; chunk; chunk = chunk->next)
        bytes += chunk->mapped ? resident_bytes(chunk->memory, chunk->size) : 0;
    return bytes;
}

/* Filling blocks makes little more resident than their bytes. */
static void play_fill(struct model *m)
{
    const size_t size = 512 * (16 + take(m, 240));
    const size_t count = take(m, 32);
    if (take(m, 4) != 1 || !has_plain_mappings(m) || m->options.first_chunk)
        return;
    void *blocks[32];
    for (size_t i = 0; i < count; i++)
        if (!(blocks[i] = smartcopy_arena_alloc(m->arena, size, 1)))
            return;
    const size_t before = resident_in_chunks(m->arena);
    for (size_t i = 0; i < count; i++)
        memset(blocks[i], 0, size);
    REQUIRE(resident_in_chunks(m->arena) <=
            before + count * size + larger(smartcopy_arena_bytes_used(m->arena), 1000000) / 5);
}

/* Returns where the block is now, or NULL. */
static void *resize(struct model *m, size_t index, size_t size, size_t align)
{
    const struct block old = m->blocks[index];
    unsigned char *data = smartcopy_arena_realloc(m->arena, old.data, old.size, size, align);
    REQUIRE(data || size > old.size || (uintptr_t)old.data % align);
    if (!granted(m, data))
        return NULL;
    check_stamps((struct block){.data = data, .size = old.size, .phase = old.phase},
                 smaller(size, old.size));
    const bool older = old.depth < m->depth, stayed = data == old.data;
    if (!older) /* otherwise it must survive where it is */
        m->blocks[index] = m->blocks[--m->block_count];
    if (!older || !stayed || size > old.size)
        adopt(m, (struct block){data, size, old.phase, 0, stayed && (older || old.extends)}, align);
    return data;
}

static void play_realloc(struct model *m)
{
    if (!m->block_count)
        return;
    const size_t index = take(m, 2) ? m->block_count - 1 : take(m, m->block_count);
    const size_t old = m->blocks[index].size, other = take_size(m);
    const size_t sizes[] = {0, old / 3, old - 1, old + 1, old + old / 5, other, other, other};
    const size_t size = sizes[take(m, 8)] % MAX_SIZE;
    resize(m, index, size, take(m, 2) ? 1 : take_align(m));
}

/* A block grows by small steps, perhaps with a mark or another block after each. Growth is linear
 * if the block moves no more often than it gains a sixteenth. */
static void play_creep(struct model *m)
{
    const size_t between = take(m, 3), steps = take(m, 64);
    if (!m->block_count || m->block_count == MAX_BLOCKS ||
        m->blocks[m->block_count - 1].depth < m->depth)
        return;
    size_t moves = 0;
    for (size_t step = 0; step < steps; step++) {
        const struct block old = m->blocks[m->block_count - 1];
        moves += resize(m, m->block_count - 1, old.size + old.size / 1024 + 1, 1) != old.data &&
                 old.size >= KIB;
        if (between == 1)
            smartcopy_arena_rewind(m->arena, smartcopy_arena_mark(m->arena));
        else if (between == 2)
            smartcopy_arena_alloc(m->arena, 1, 1);
        check_bounds(m);
    }
    REQUIRE(moves <= 3 || may_run_short(m));
}

static void play_extend(struct model *m)
{
    smartcopy_buffer *buffer = &m->buffers[take(m, 2)];
    const size_t before = buffer->size, size = take_size(m) % (MAX_SIZE - before);
    REQUIRE(granted(m, smartcopy_arena_extend(m->arena, buffer, size))
                ? buffer->size == before + size
                : buffer->size == before);
    check_stamps((struct block){.data = buffer->data, .size = before}, before);
    stamp(block_of(buffer));
}

static void play_finish(struct model *m)
{
    smartcopy_buffer *buffer = &m->buffers[take(m, 2)];
    struct block block = block_of(buffer);
    if (!granted(m, block.data = smartcopy_arena_finish(m->arena, buffer)))
        return;
    REQUIRE(block.data[block.size] == '\0' && buffer->size == 0);
    check_stamps(block, block.size);
    adopt(m, block, 16);
}

/* An endless input outgrows any limit. */
static void play_failed_read(struct model *m)
{
    const size_t limit = take_size(m) / 8;
    const int fd = open("/dev/zero", O_RDONLY);
    REQUIRE(fd >= 0 && !smartcopy_read_fd_in(m->arena, fd, limit, NULL));
    REQUIRE(errno == EFBIG || (errno == ENOMEM && may_run_short(m)));
    REQUIRE(smartcopy_arena_bytes_used(m->arena) == m->used && close(fd) == 0);
    m->peak = larger(m->peak, m->used + limit);
}

static void expect_newest(void *data)
{
    struct model **entry = data, *m = *entry;
    REQUIRE(m->cleanup_count && entry == &m->cleanups[--m->cleanup_count]);
    if (m->block_count) /* not freed yet */
        check_stamps(m->blocks[m->block_count - 1], 1);
}

static void play_cleanup(struct model *m)
{
    if (m->cleanup_count == MAX_CLEANUPS)
        return;
    struct model **entry = &m->cleanups[m->cleanup_count];
    *entry = m;
    const int status = smartcopy_arena_add_cleanup(m->arena, expect_newest, entry);
    m->cleanup_count += granted(m, status == 0 ? m : NULL);
}

static void forget_buffers(struct model *m)
{
    check_all(m);
    memset(m->buffers, 0, sizeof m->buffers);
}

static void play_mark(struct model *m)
{
    if (m->depth == MAX_MARKS)
        return;
    forget_buffers(m);
    smartcopy_arena_mark_words_(m->arena, m->marks[m->depth].mark.private_, take(m, 4) == 1);
    m->marks[m->depth].used = m->used;
    m->marks[m->depth++].cleanups = m->cleanup_count;
}

/* Goes back to the mark of that index, which stays good, or with m->depth to the very start. */
static void go_back(struct model *m, size_t index)
{
    const bool reset = index == m->depth;
    forget_buffers(m);
    if (reset)
        smartcopy_arena_reset(m->arena);
    else
        smartcopy_arena_rewind(m->arena, m->marks[index].mark);
    REQUIRE(smartcopy_arena_bytes_used(m->arena) == (reset ? 0 : m->marks[index].used));
    REQUIRE(m->cleanup_count == (reset ? 0 : m->marks[index].cleanups));
    m->depth = reset ? 0 : index + 1;
    size_t kept = 0;
    for (size_t i = 0; i < m->block_count; i++)
        if (m->blocks[i].depth < m->depth)
            m->blocks[kept++] = m->blocks[i];
    m->block_count = kept;
    check_all(m);
}

static void play_rewind(struct model *m)
{
    go_back(m, take(m, m->depth + 1));
}

static void play_move_or_trim(struct model *m)
{
    smartcopy_arena *old = m->arena;
    m->arena = &m->homes[old == m->homes];
    *m->arena = *old;
    memset(old, 0xa5, sizeof *old);
    if (take(m, 16) == 1) {
        smartcopy_arena_trim(m->arena);
        REQUIRE(m->used || !smartcopy_arena_bytes_held(m->arena) || m->depth);
    }
    REQUIRE(smartcopy_arena_bytes_used(m->arena) == m->used);
}

static void take_options(struct model *m)
{
    static const size_t chunks[] = {0, 1, 256, 4096, 1 << 18};
    m->backing->skew = take(m, 16);
    if (take(m, 4) != 1)
        return;
    m->options.first_chunk = chunks[take(m, 5)];
    m->options.max_chunk = m->options.first_chunk * take(m, 8);
    m->options.limit = take(m, 2) ? 4 * take_size(m) : 0;
    m->options.flags = take(m, 8) == 1 ? SMARTCOPY_ARENA_NO_HEAP : 0;
    m->options.buffer_size = take(m, 2) ? take_size(m) : 0;
    m->backing->largest = take(m, 4) == 1 ? take_size(m) : 0;
}

/* `backing` says which calls to refuse, and counts those that the script makes. */
static void model_run(const uint8_t *script, size_t size, struct backing *backing, bool own_heap)
{
    static void (*const plays[])(struct model *) = {
        play_alloc,   play_alloc,       play_alloc,        play_alloc,  play_realloc,
        play_realloc, play_realloc,     play_creep,        play_extend, play_extend,
        play_finish,  play_cleanup,     play_mark,         play_mark,   play_rewind,
        play_rewind,  play_failed_read, play_move_or_trim, play_fill};
    struct model *m = &(struct model){
        .script = script, .end = script + size, .backing = backing, .own_heap = own_heap};
    take_options(m);
    char *buffer = malloc(backing->skew + m->options.buffer_size + 1);
    REQUIRE(buffer);
    m->options.buffer = buffer + backing->skew + 1;
    m->homes[0] = own_heap ? arena_with(m->options) : arena_over(backing, m->options);
    m->arena = m->homes;

    for (size_t calls = 0; calls < MAX_CALLS && m->script < m->end; calls++) {
        plays[take(m, sizeof plays / sizeof plays[0])](m);
        check_bounds(m);
    }
    check_all(m);
    smartcopy_arena_destroy(m->arena);
    REQUIRE(!backing->loans && !m->cleanup_count);
    free(buffer);
}

#endif
