/* An arena with no backing allocator: the cache, mappings and remapping. */
#include "tests/arena/system.h"

#include "arena/rooms.h"

#include <pthread.h>

#define HEAP_TEST(name) TEST_AFTER(NEEDS_EXACT_LAYOUT(), name)

/* No block is touched. Returns the bytes that the arena held. */
static size_t live(size_t size, size_t block_size)
{
    smartcopy_arena own = SMARTCOPY_ARENA_INIT;
    for (size_t used = 0; used < size; used += block_size)
        REQUIRE(smartcopy_arena_alloc(&own, block_size, 8));
    const size_t held = smartcopy_arena_bytes_held(&own);
    smartcopy_arena_destroy(&own);
    return held;
}

HEAP_TEST(a_second_life_asks_for_nothing)
{
    for (size_t size = 100; size < 32 * MIB; size *= 4) {
        for (int whole = 0; whole < 2; whole++) {
            leave_nothing(NULL);
            system_calls.calls = 0;
            const size_t held = live(size, whole ? size : 32), calls = system_calls.calls;
            assert_int_equal(live(size, whole ? size : 32), held);
            assert_true(calls > 0 && system_calls.calls == calls);
            assert_int_equal(smartcopy_arena_cache_release(), held);
        }
    }
}

HEAP_TEST(the_cache_keeps_its_bound_and_can_be_turned_off)
{
    assert_true(live(500 * MIB, KIB) > 500 * MIB);
    assert_in_range(mapped_bytes, 32 * MIB, 64 * MIB);
    assert_int_equal(smartcopy_arena_cache_limit(5 * MIB), 64 * MIB);
    assert_int_equal(mapped_bytes, 0);
    live(16 * MIB, KIB);
    assert_in_range(smartcopy_arena_cache_release(), MIB, 5 * MIB);
    live(MIB, KIB);
    smartcopy_arena_cache_limit(0);
    live(MIB, KIB);
    assert_true(mapped_bytes == 0 && malloc_blocks == 0);
    smartcopy_arena_cache_limit(64 * MIB);
}

HEAP_TEST(chunks_that_nobody_wants_make_way)
{
    live(63 * MIB, 7 * MIB);
    live(16 * MIB, KIB);
    system_calls.calls = 0;
    live(16 * MIB, KIB);
    assert_int_equal(system_calls.calls, 0);
}

HEAP_TEST(a_flood_of_small_arenas_leaves_nothing_to_pin_the_heap)
{
    static smartcopy_arena arenas[400];
    smartcopy_arena_cache_limit(MIB);
    for (size_t i = 0; i < COUNT_OF(arenas); i++)
        assert_non_null(smartcopy_arena_alloc(&arenas[i], 100, 1));
    for (size_t i = 0; i < COUNT_OF(arenas); i++)
        smartcopy_arena_destroy(&arenas[i]);
    assert_int_equal(malloc_blocks, 0);
    live(100, 100);
    assert_int_equal(malloc_blocks, 1);
    smartcopy_arena_cache_limit(64 * MIB);
}

HEAP_TEST(trim_frees_and_does_not_cache)
{
    filled(10, 1, 'a');
    filled(MIB, 1, 'b');
    smartcopy_arena_reset(&arena);
    smartcopy_arena_trim(&arena);
    assert_true(mapped_bytes == 0 && malloc_blocks == 0);
}

static void *live_in_thread(void *calls)
{
    live(4 * MIB, KIB);
    *(size_t *)calls = system_calls.calls;
    return NULL;
}

HEAP_TEST(what_a_thread_leaves_at_its_exit_serves_the_next_and_can_be_released)
{
    for (int i = 0; i < 50; i++) {
        pthread_t thread;
        size_t calls;
        assert_int_equal(pthread_create(&thread, NULL, live_in_thread, &calls), 0);
        assert_int_equal(pthread_join(thread, NULL), 0);
        assert_int_equal(calls == 0, i > 0);
    }
}

HEAP_TEST(a_vast_arena_asks_for_huge_pages_but_a_large_block_does_not)
{
    advised_bytes = 0;
    live(10 * MIB, KIB);
    assert_int_equal(advised_bytes, 0);
    live(40 * MIB, KIB);
    assert_in_range(advised_bytes, 22 * MIB, 32 * MIB);
    advised_bytes = 0;
    const void *block = smartcopy_arena_alloc(&arena, 64 * MIB, 1);
    assert_int_equal(advised_bytes, 0);
    smartcopy_arena_expect_dense(&arena, block, 64 * MIB);
    assert_true(advised_bytes > 64 * MIB);
}

/* A copy would touch the pages, and leave the old chunks behind. */
HEAP_TEST(large_blocks_and_buffers_that_take_turns_grow_by_remapping)
{
    smartcopy_buffer buffer = SMARTCOPY_BUFFER_INIT;
    char *block = filled(LARGE, 16, 'a');
    for (size_t size = LARGE; size < 64 * MIB; size += 4 * KIB) {
        assert_non_null(block = smartcopy_arena_realloc(&arena, block, size, size + 4 * KIB, 16));
        assert_non_null(smartcopy_arena_extend(&arena, &buffer, 4 * KIB));
        filled(1, 1, 'b');
    }
    assert_true(is_all(block, LARGE, 'a'));
    assert_in_range(smartcopy_arena_bytes_held(&arena), 127 * MIB, 150 * MIB);
    assert_true(resident_bytes(block, 64 * MIB) + resident_bytes(buffer.data, buffer.size) <
                8 * MIB);
}

HEAP_TEST(a_buffer_grows_into_what_the_last_one_left)
{
    for (int life = 0; life < 6; life++) {
        start_with(DEFAULTS);
        smartcopy_buffer buffer = SMARTCOPY_BUFFER_INIT;
        system_calls.calls = 0;
        while (buffer.size < 10 * MIB)
            memset(smartcopy_arena_extend(&arena, &buffer, KIB), 'a' + life, KIB);
        assert_true(is_all(buffer.data, buffer.size, (char)('a' + life)));
        smartcopy_arena_destroy(&arena);
    }
    assert_int_equal(system_calls.calls, 0);
}

HEAP_TEST(remapping_goes_up_to_the_limit_and_no_further)
{
    start_with(OPTIONS(.limit = 10 * MIB));
    smartcopy_buffer buffer = SMARTCOPY_BUFFER_INIT;
    while (smartcopy_arena_extend(&arena, &buffer, KIB))
        assert_true(smartcopy_arena_bytes_held(&arena) <= 10 * MIB);
    assert_in_range(buffer.size, 9 * MIB, 10 * MIB);
}

HEAP_TEST(what_the_cache_holds_does_not_use_up_a_limit)
{
    live(3500 * KIB, 3500 * KIB);
    start_with(OPTIONS(.limit = 4 * MIB));
    smartcopy_buffer buffer = SMARTCOPY_BUFFER_INIT;
    assert_non_null(smartcopy_arena_extend(&arena, &buffer, 500 * KIB));
    assert_non_null(smartcopy_arena_extend(&arena, &buffer, 500 * KIB));
    assert_non_null(smartcopy_arena_alloc(&arena, 2 * MIB, 1));
}

HEAP_TEST(a_large_calloc_costs_only_the_pages_that_are_touched)
{
    for (int round = 0; round < 3; round++) { /* new, spare, cached */
        char *block = smartcopy_arena_calloc(&arena, 8, MIB, 16);
        block[3 * MIB] = 1;
        block = smartcopy_arena_realloc(&arena, block, 8 * MIB, (10 + (size_t)round) * MIB, 16);
        block[7 * MIB] = 1;
        assert_in_range(resident_bytes(block, 8 * MIB), 1, 2 * page_bytes());
        assert_true(is_all(block, 3 * MIB, 0));
        smartcopy_arena_expect_dense(&arena, block, 8 * MIB);
        memset(block, 'x', 8 * MIB);
        (round ? smartcopy_arena_destroy : smartcopy_arena_reset)(&arena);
    }
}

/* In its chunks, and in that of its newest large block. */
static size_t resident_in(void)
{
    struct room *room = state_of(&arena)->rooms;
    size_t bytes =
        room ? resident_bytes(chunk_of_large(room)->memory, chunk_of_large(room)->size) : 0;
    for (const struct chunk *chunk = state_of(&arena)->chunks; chunk; chunk = chunk->next)
        bytes += resident_bytes(chunk->memory, chunk->size);
    for (const struct chunk *pile = state_of(&arena)->spares; pile; pile = pile->larger)
        for (const struct chunk *chunk = pile; chunk; chunk = chunk->next)
            bytes += resident_bytes(chunk->memory, chunk->size);
    return bytes;
}

/* Memory grows only when a chunk is entered, so those are the sizes to look at. */
HEAP_TEST(a_filled_arena_is_resident_within_a_fifth_of_its_data)
{
    for (size_t size = 100; size < 200000; size *= 35) {
        leave_nothing(NULL);
        for (size_t data = size, held = 0; data < 30 * MIB; data += size) {
            filled(size, 1, 'a');
            if (data < 1000000 || held == smartcopy_arena_bytes_held(&arena))
                continue;
            held = smartcopy_arena_bytes_held(&arena);
            assert_in_range(resident_in(), data, data + data / 5);
        }
    }
}

HEAP_TEST(so_is_one_that_a_buffer_fills)
{
    for (smartcopy_buffer buffer = SMARTCOPY_BUFFER_INIT; buffer.size < 24 * MIB;) {
        memset(smartcopy_arena_extend(&arena, &buffer, 10000), 'a', 10000);
        if (buffer.size >= 1000000)
            assert_in_range(resident_in(), buffer.size, buffer.size + buffer.size / 5);
    }
}

/* NOLINTBEGIN(bugprone-reserved-identifier): TSan's name. It would abort where malloc refuses */
__attribute__((visibility("default"))) const char *__tsan_default_options(void);
const char *__tsan_default_options(void)
{
    return "allocator_may_return_null=1";
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* The model checks this of every call on an arena. */
HEAP_TEST(the_cache_is_emptied_before_a_hook_with_no_arena_fails)
{
    live(MIB, KIB);
    assert_fails(smartcopy_hook_malloc(PTRDIFF_MAX / 4 * 3), ENOMEM);
    assert_int_equal(smartcopy_arena_cache_release(), 0);
}

/* A small buffer must not take the place that the large one left, and keep it. */
HEAP_TEST(rounds_of_buffers_hold_at_most_three_times_what_they_use)
{
    for (size_t round = 0; round < 30; round++) {
        for (size_t i = 0; i < 30; i++) {
            smartcopy_buffer buffer = SMARTCOPY_BUFFER_INIT;
            while (buffer.size < (i == round ? 8 * MIB : 200 * KIB))
                assert_non_null(smartcopy_arena_extend(&arena, &buffer, 100 * KIB));
        }
        assert_true(mapped_bytes <= 3 * smartcopy_arena_bytes_used(&arena) + 4 * MIB);
        smartcopy_arena_reset(&arena);
    }
}

SUITE(fix_cache_limit, leave_nothing)
