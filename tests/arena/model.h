/* Plays a string of bytes as calls on an arena, and checks each against a plain list of what must
 * be alive. The property test feeds it seeded bytes, the fuzzer its own. */
#ifndef TESTS_ARENA_MODEL_H
#define TESTS_ARENA_MODEL_H

#include "tests/arena/backing.h"

#include <errno.h>
#include <string.h>

enum { MAX_BLOCKS = 64, MAX_MARKS = 8, MAX_CLEANUPS = 32, MAX_CALLS = 500, MAX_SIZE = 20000 };

/* An arena with no backing allocator gets sizes this many times as large, which reach huge pages.
 */
enum { OWN_HEAP_SCALE = 160 };

static unsigned char pattern[MAX_SIZE * OWN_HEAP_SCALE + 256];

/* Holds `size` bytes of the pattern, from `phase`. Dies when `depth` marks no longer stand. */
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
    size_t scale;
    struct block blocks[MAX_BLOCKS];
    struct {
        smartcopy_mark mark;
        size_t used, cleanups;
        bool rewound;
    } marks[MAX_MARKS];
    struct model *cleanups[MAX_CLEANUPS]; /* each is given the address of its own entry */
    size_t block_count, depth, cleanup_count;
    smartcopy_buffer buffers[2]; /* of the innermost scope; hold the pattern from phase 0 */
    bool trimmed;
};

static size_t take(struct model *m, size_t bound)
{
    return m->script < m->end ? *m->script++ % bound : 0;
}

static size_t take_size(struct model *m)
{
    static const size_t scales[] = {0, 0, 0, 0, 1, 1, 4, 64};
    const size_t scale = scales[take(m, 8)];
    return m->scale * scale * take(m, 256) + take(m, 64);
}

static size_t take_align(struct model *m)
{
    static const size_t aligns[] = {1, 1, 2, 4, 8, 8, 16, 32, 64, 4096};
    return aligns[take(m, 10)];
}

static void check_contents(const struct block *block)
{
    REQUIRE(!block->size || memcmp(block->data, pattern + block->phase, block->size) == 0);
}

static void check_all(const struct model *m)
{
    size_t alive = 0;
    for (size_t i = 0; i < m->block_count; i++) {
        check_contents(&m->blocks[i]);
        alive += m->blocks[i].extends ? 0 : m->blocks[i].size;
    }
    for (size_t i = 0; i < 2; i++)
        check_contents(&(struct block){.data = m->buffers[i].data, .size = m->buffers[i].size});
    REQUIRE(alive <= smartcopy_arena_bytes_used(m->arena));
}

/* Whether a call succeeded. It may fail only for a reason, and must then use nothing. */
static bool granted(const struct model *m, const void *result, size_t used_before)
{
    if (result)
        return true;
    REQUIRE(errno == ENOMEM && smartcopy_arena_bytes_used(m->arena) == used_before);
    REQUIRE(m->backing->refusals || m->options.limit || m->options.flags);
    return false;
}

/* Checks the place of a block whose first `kept` bytes must be right already, and fills the rest.
 */
static void adopt(struct model *m, struct block block, size_t kept, size_t align)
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
    memcpy(block.data + kept, pattern + block.phase + kept, block.size - kept);
    check_contents(&block);
    block.depth = m->depth;
    if (m->block_count < MAX_BLOCKS)
        m->blocks[m->block_count++] = block;
}

static void play_alloc(struct model *m, size_t used)
{
    const size_t kind = take(m, 5), phase = take(m, 256);
    size_t size = take_size(m), align = take_align(m);
    void *data;
    if (kind == 0) /* these reach the inline path's other two forms */
        data = smartcopy_arena_alloc(m->arena, size = 24, align = 8);
    else if (kind == 1)
        data = smartcopy_arena_alloc(m->arena, size, align = 16);
    else if (kind == 2)
        data = smartcopy_arena_alloc(m->arena, size, align);
    else if (kind == 4)
        data = smartcopy_arena_calloc(m->arena, 1, size, align);
    else
        data = smartcopy_arena_memdup(m->arena, pattern + phase, size, align);
    if (!granted(m, data, used))
        return;
    const size_t charged = smartcopy_arena_bytes_used(m->arena) - used;
    REQUIRE(charged >= size && charged < size + 2 * align - 1);
    REQUIRE(kind != 4 || is_all(data, size, 0));
    adopt(m, (struct block){data, size, phase, 0, false}, kind == 3 ? size : 0, align);
}

static void resize(struct model *m, size_t index, size_t size, size_t align)
{
    const size_t used = smartcopy_arena_bytes_used(m->arena);
    const struct block old = m->blocks[index];
    size %= MAX_SIZE * m->scale;
    unsigned char *data = smartcopy_arena_realloc(m->arena, old.data, old.size, size, align);
    if (!granted(m, data, used))
        return;
    const bool older = old.depth < m->depth, stayed = data == old.data;
    if (!older) /* otherwise it must survive where it is */
        m->blocks[index] = m->blocks[--m->block_count];
    else if (stayed && size <= old.size)
        return;
    for (size_t depth = old.depth; stayed && depth < m->depth; depth++)
        REQUIRE(m->marks[depth].rewound);
    adopt(m, (struct block){data, size, old.phase, 0, stayed && (older || old.extends)},
          size < old.size ? size : old.size, align);
}

static void play_realloc(struct model *m, size_t used)
{
    (void)used;
    if (!m->block_count)
        return;
    const size_t index = take(m, 2) ? m->block_count - 1 : take(m, m->block_count);
    const size_t size = take(m, 2) ? take_size(m) : m->blocks[index].size + take(m, 9);
    resize(m, index, size, take_align(m));
}

/* The newest blocks grow by turns, perhaps with a scope after each step. */
static void play_creep(struct model *m, size_t used)
{
    (void)used;
    const size_t turns = 1 + take(m, 3), divisor = 3 + take(m, 64), scopes = take(m, 2);
    for (size_t steps = take(m, 12); steps && m->block_count >= turns; steps--) {
        const size_t index = m->block_count - 1 - steps % turns, size = m->blocks[index].size;
        resize(m, index, size + size / divisor + 1, 1);
        if (scopes) {
            SMARTCOPY_ARENA_SCOPE(m->arena);
        }
    }
}

static void play_append(struct model *m, size_t used)
{
    smartcopy_buffer *buffer = &m->buffers[take(m, 2)];
    const size_t before = buffer->size, size = take_size(m) % (MAX_SIZE * m->scale - before);
    const void *end = smartcopy_arena_append(m->arena, buffer, pattern + before, size);
    REQUIRE(buffer->size == before + (granted(m, end, used) ? size : 0));
}

static void play_finish(struct model *m, size_t used)
{
    smartcopy_buffer *buffer = &m->buffers[take(m, 2)];
    const size_t size = buffer->size;
    unsigned char *data = smartcopy_arena_finish(m->arena, buffer);
    if (!granted(m, data, used))
        return;
    REQUIRE(data[size] == '\0' && buffer->size == 0);
    adopt(m, (struct block){data, size, 0, 0, false}, size, 16);
}

static void expect_newest(void *data)
{
    struct model **entry = data, *m = *entry;
    REQUIRE(m->cleanup_count && entry == &m->cleanups[--m->cleanup_count]);
    if (m->block_count) /* not freed yet */
        check_contents(&m->blocks[m->block_count - 1]);
}

static void play_cleanup(struct model *m, size_t used)
{
    if (m->cleanup_count == MAX_CLEANUPS)
        return;
    struct model **entry = &m->cleanups[m->cleanup_count];
    *entry = m;
    const int status = smartcopy_arena_add_cleanup(m->arena, expect_newest, entry);
    m->cleanup_count += granted(m, status == 0 ? m : NULL, used);
}

static void forget_buffers(struct model *m)
{
    check_all(m);
    memset(m->buffers, 0, sizeof m->buffers);
}

static void play_mark(struct model *m, size_t used)
{
    if (m->depth == MAX_MARKS)
        return;
    forget_buffers(m);
    m->marks[m->depth].mark =
        take(m, 2) ? smartcopy_arena_mark(m->arena) : smartcopy_arena_mark_checked_(m->arena);
    m->marks[m->depth].used = used;
    m->marks[m->depth].rewound = false;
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
    if (!reset)
        m->marks[index].rewound = true;
    m->depth = reset ? 0 : index + 1;
    size_t kept = 0;
    for (size_t i = 0; i < m->block_count; i++)
        if (m->blocks[i].depth < m->depth)
            m->blocks[kept++] = m->blocks[i];
    m->block_count = kept;
}

static void play_rewind(struct model *m, size_t used)
{
    (void)used;
    go_back(m, take(m, m->depth + 1));
}

static void play_move_or_trim(struct model *m, size_t used)
{
    smartcopy_arena *old = m->arena;
    m->arena = &m->homes[old == m->homes];
    *m->arena = *old;
    memset(old, 0xa5, sizeof *old);
    if (take(m, 16) == 1) {
        smartcopy_arena_trim(m->arena);
        m->trimmed = true;
    }
    REQUIRE(smartcopy_arena_bytes_used(m->arena) == used);
}

static void play_script(struct model *m, const uint8_t *script)
{
    static void (*const plays[])(struct model *, size_t used) = {
        play_alloc,   play_alloc,   play_alloc,  play_alloc,       play_alloc,  play_realloc,
        play_realloc, play_realloc, play_creep,  play_append,      play_append, play_finish,
        play_cleanup, play_mark,    play_rewind, play_move_or_trim};
    m->script = script;
    for (size_t calls = 0; calls < MAX_CALLS && m->script < m->end; calls++) {
        plays[take(m, sizeof plays / sizeof plays[0])](m, smartcopy_arena_bytes_used(m->arena));
        const size_t held = smartcopy_arena_bytes_held(m->arena);
        REQUIRE(m->own_heap || held == m->backing->bytes);
        REQUIRE(!m->options.limit || held <= m->options.limit);
    }
    go_back(m, m->depth);
}

static void take_options(struct model *m)
{
    static const size_t chunks[] = {0, 1, 256, 4096};
    m->options.first_chunk = chunks[take(m, 4)];
    m->options.max_chunk = m->options.first_chunk * take(m, 8);
    m->options.limit = take(m, 4) == 1 ? 8 * take_size(m) : 0;
    m->options.flags = take(m, 16) == 1 ? SMARTCOPY_ARENA_NO_HEAP : 0;
    m->options.buffer_size = take(m, 2) ? take_size(m) : 0;
    m->backing->largest = take(m, 8) == 1 ? take_size(m) : 0;
    m->backing->skew = take(m, 16);
}

__attribute__((constructor)) static void make_pattern(void)
{
    for (uint32_t i = 0, x = 1; i < sizeof pattern; i++, x = x * 69069 + 1)
        pattern[i] = (unsigned char)(x >> 24 | 1);
}

/* `backing` says which calls to refuse. Returns how many calls the script made. */
static size_t model_run(const uint8_t *script, size_t size, struct backing *backing, bool own_heap)
{
    struct model *m = &(struct model){.script = script,
                                      .end = script + size,
                                      .backing = backing,
                                      .own_heap = own_heap,
                                      .scale = own_heap ? OWN_HEAP_SCALE : 1};
    take_options(m);
    char *buffer = malloc(backing->skew + m->options.buffer_size + 1);
    REQUIRE(buffer);
    m->options.buffer = buffer + backing->skew + 1;
    m->homes[0] = own_heap ? arena_with(m->options) : arena_over(backing, m->options);
    m->arena = m->homes;

    script = m->script;
    play_script(m, script);
    const size_t calls = backing->calls;
    if (!m->trimmed && !backing->refusals && !m->options.limit) {
        play_script(m, script);
        REQUIRE(own_heap || backing->calls == calls); /* a remapped chunk changes the choices */
    }
    smartcopy_arena_destroy(m->arena);
    REQUIRE(!backing->loans && !(m->options.flags && calls));
    free(buffer);
    return calls;
}

#endif
