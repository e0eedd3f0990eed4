/* Setting an arena up, and the allocations that the inline path leaves to us. */
#include "arena/chunks.h"
#include "arena/poison.h"

#include <errno.h>

/* Where a solo block starts in its page. At 0, a copy from it to a large block of malloc's, which
 * starts at 16, would fall off the cliff in a memcpy that uses `rep movsb`. */
enum { SOLO_OFFSET = 2 * LINE_BYTES };

/* A tool that checks the heap sees all that it needs if chunks come from malloc and go to free. */
static void look_for_tools(struct state *state)
{
    const bool checked = smartcopy_heap_checked();
    state->own_heap = !state->allocate && !checked;
    state->poisons = checked && smartcopy_poison_enabled();
}

static bool options_valid(const smartcopy_arena_options *options)
{
    size_t unknown = options->flags & ~(size_t)SMARTCOPY_ARENA_NO_HEAP;
    for (size_t i = 0; i < sizeof options->reserved_ / sizeof options->reserved_[0]; i++)
        unknown |= options->reserved_[i];
    return !unknown && (options->buffer || !options->buffer_size) &&
           (options->allocate || !options->release) &&
           (options->buffer_size | options->first_chunk) <= MAX_REQUEST &&
           (!options->max_chunk || options->first_chunk <= options->max_chunk);
}

static struct span usable_part(void *buffer, size_t size)
{
    const struct span span = {round_up((uintptr_t)buffer, BOTTOM_ALIGN), (uintptr_t)buffer + size};
    return span.bottom < span.top ? span : (struct span){0, 0};
}

int smartcopy_arena_init(smartcopy_arena *arena, const smartcopy_arena_options *options)
{
    *arena = (smartcopy_arena)SMARTCOPY_ARENA_INIT;
    if (!options)
        return 0;
    if (!options_valid(options)) {
        errno = EINVAL;
        return -1;
    }
    struct state *state = state_of(arena);
    state->buffer = usable_part(options->buffer, options->buffer_size);
    state->first_chunk = options->first_chunk;
    state->max_chunk = options->max_chunk;
    state->limit = options->limit;
    state->allocate = options->allocate;
    state->release = options->release;
    state->out_of_memory = options->out_of_memory;
    state->context = options->context;
    state->no_heap = options->flags & SMARTCOPY_ARENA_NO_HEAP;
    look_for_tools(state);
    set_access(state, state->buffer.bottom, state->buffer.top, ACCESS_NONE);
    set_position(arena, state->buffer.top, 0);
    return 0;
}

void *smartcopy_arena_try_alloc(smartcopy_arena *arena, size_t size, size_t align,
                                enum purpose purpose)
{
    struct state *state = state_of(arena);
    if (size > MAX_REQUEST || align > MAX_REQUEST)
        return NULL;
    if (!state->births) /* SMARTCOPY_ARENA_INIT could not ask */
        look_for_tools(state);
    const size_t guarded = size + red_zone(state), used = bytes_used(arena);
    align = poisonable_align(state, align);

    struct span source = free_span(arena);
    uintptr_t block = place(source, guarded, align), top = block;
    if (!block) {
        if (state->in_use && !used) {
            smartcopy_chunk_retire_idle(arena);
            source = free_span(arena);
        }
        const struct span room = source;
        struct chunk *chunk = smartcopy_chunk_acquire(state, guarded, align, purpose);
        if (!chunk)
            return NULL;
        source = span_of(chunk);
        top = block = place(source, guarded, align);
        if (chunk->solo) {
            block = smaller(block, round_up(source.bottom + SOLO_OFFSET, align));
            source.top = block + size;
        }
        /* Go on in whichever chunk has more room left. */
        if (!chunk->solo && block - source.bottom >= room.top - room.bottom)
            state->current = chunk;
        else
            top = room.top;
    }
    set_position(arena, top, used + (state->poisons ? size : source.top - block));
    set_access(state, block, block + size, ACCESS_UNDEFINED);
    return (void *)block;
}

void *smartcopy_arena_alloc_note(smartcopy_arena *arena, size_t size)
{
    const size_t used = bytes_used(arena);
    void *note = smartcopy_arena_try_alloc(arena, size, _Alignof(struct record), TO_KEEP);
    set_position(arena, (uintptr_t)arena->top_, used);
    return note;
}

/* Pads the current chunk as if the block had come from it: the inline path counts on that. */
static void *align_top(smartcopy_arena *arena, void *block, size_t align)
{
    const size_t padding = arena->top_ & (smaller(align, TOP_ALIGN) - 1);
    if (!padding)
        return block;
    const size_t used = bytes_used(arena) + (state_of(arena)->poisons ? 0 : padding);
    set_position(arena, (uintptr_t)arena->top_ - padding, used);
    return block;
}

void *smartcopy_arena_alloc_slow_(smartcopy_arena *arena, size_t size, size_t align)
{
    const struct state *state = state_of(arena);
    if (!is_power_of_two(align)) {
        errno = EINVAL;
        return NULL;
    }
    if (size == 0)
        return align_top(arena, (void *)align, align); /* aligned, not NULL, and never read */
    for (;;) {
        void *block = smartcopy_arena_try_alloc(arena, size, align, TO_KEEP);
        if (block)
            return align_top(arena, block, align);
        const bool retry =
            state->out_of_memory && state->out_of_memory(state->context, arena, size);
        if (!retry || size > MAX_REQUEST || align > MAX_REQUEST) {
            errno = ENOMEM;
            return NULL;
        }
    }
}

void *smartcopy_arena_calloc_large_(smartcopy_arena *arena, size_t size, size_t align)
{
    const struct state *state = state_of(arena);
    const uint64_t births = state->births;
    void *block =
        is_power_of_two(align) ? smartcopy_arena_try_alloc(arena, size, align, TO_KEEP) : NULL;
    if (block && state->births != births && state->in_use->zeroed)
        return block;
    if (!block && !(block = smartcopy_arena_alloc_slow_(arena, size, align)))
        return NULL;
    return (smartcopy_memset)(block, 0, size);
}

size_t smartcopy_arena_bytes_used(const smartcopy_arena *arena)
{
    return bytes_used(arena);
}
