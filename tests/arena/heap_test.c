/* An arena with no backing allocator: the cache, mappings and remapping. */
#include "tests/arena/system.h"

#include "arena/dense.h"

#include <pthread.h>

#define BEGIN()                   \
    do {                          \
        NEEDS_EXACT_LAYOUT();     \
        assert_nothing_is_left(); \
        system_calls.calls = 0;   \
    } while (0)

/* No block is touched. Returns the bytes that the arena held. */
static size_t live(size_t size, size_t block_size)
{
    smartcopy_arena arena = SMARTCOPY_ARENA_INIT;
    for (size_t used = 0; used < size; used += block_size)
        REQUIRE(smartcopy_arena_alloc(&arena, block_size, 8));
    const size_t held = smartcopy_arena_bytes_held(&arena);
    smartcopy_arena_destroy(&arena);
    return held;
}

TEST(a_second_life_asks_for_nothing)
{
    for (size_t size = 100; size < 32 * MIB; size *= 4) {
        for (int whole = 0; whole < 2; whole++) {
            BEGIN();
            const size_t held = live(size, whole ? size : 32), calls = system_calls.calls;
            assert_int_equal(live(size, whole ? size : 32), held);
            assert_true(calls > 0 && system_calls.calls == calls);
            assert_int_equal(smartcopy_arena_cache_release(), held);
        }
    }
}

TEST(a_small_arena_stays_small_after_a_large_one)
{
    BEGIN();
    live(16 * MIB, 32);
    assert_int_equal(live(100, 100), 4 * KIB);
}

TEST(the_cache_keeps_its_bound_and_can_be_turned_off)
{
    BEGIN();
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

TEST(chunks_that_nobody_wants_make_way)
{
    BEGIN();
    live(63 * MIB, 7 * MIB);
    live(16 * MIB, KIB);
    system_calls.calls = 0;
    live(16 * MIB, KIB);
    assert_int_equal(system_calls.calls, 0);
}

TEST(a_flood_of_small_arenas_leaves_nothing_to_pin_the_heap)
{
    BEGIN();
    static smartcopy_arena arenas[400];
    smartcopy_arena_cache_limit(MIB);
    for (size_t i = 0; i < COUNT_OF(arenas); i++)
        filled(&arenas[i], 100, 1, 'a');
    for (size_t i = 0; i < COUNT_OF(arenas); i++)
        smartcopy_arena_destroy(&arenas[i]);
    assert_int_equal(malloc_blocks, 0);
    live(100, 100);
    assert_int_equal(malloc_blocks, 1);
    smartcopy_arena_cache_limit(64 * MIB);
}

TEST(trim_frees_and_does_not_cache)
{
    BEGIN();
    smartcopy_arena arena = SMARTCOPY_ARENA_INIT;
    filled(&arena, 10, 1, 'a');
    filled(&arena, MIB, 1, 'b');
    smartcopy_arena_reset(&arena);
    smartcopy_arena_trim(&arena);
    assert_true(mapped_bytes == 0 && malloc_blocks == 0);
}

TEST(the_cache_is_given_up_when_memory_is_short)
{
    BEGIN();
    live(MIB, KIB);
    system_calls.refuse_call = system_calls.calls + 1;
    const size_t held = live(8 * MIB, 8 * MIB);
    system_calls.refuse_call = 0;
    assert_int_equal(smartcopy_arena_cache_release(), held);
}

static void *live_in_thread(void *calls)
{
    live(4 * MIB, KIB);
    *(size_t *)calls = system_calls.calls;
    return NULL;
}

TEST(what_a_thread_leaves_at_its_exit_serves_the_next_and_can_be_released)
{
    BEGIN();
    for (int i = 0; i < 50; i++) {
        pthread_t thread;
        size_t calls;
        assert_int_equal(pthread_create(&thread, NULL, live_in_thread, &calls), 0);
        assert_int_equal(pthread_join(thread, NULL), 0);
        assert_int_equal(calls == 0, i > 0);
    }
    assert_nothing_is_left();
}

TEST(a_large_arena_asks_for_huge_pages_but_a_large_block_does_not)
{
    BEGIN();
    advised_bytes = 0;
    live(MIB, KIB);
    assert_int_equal(advised_bytes, 0);
    live(16 * MIB, KIB);
    assert_in_range(advised_bytes, 14 * MIB, 16 * MIB);
    advised_bytes = 0;
    smartcopy_arena arena = SMARTCOPY_ARENA_INIT;
    const void *block = smartcopy_arena_alloc(&arena, 64 * MIB, 1);
    assert_int_equal(advised_bytes, 0);
    smartcopy_arena_expect_dense(&arena, block, 64 * MIB);
    assert_true(advised_bytes > 64 * MIB);
    smartcopy_arena_destroy(&arena);
}

static size_t resident_pages(const void *block, size_t size)
{
    static unsigned char pages[512 * MIB / PAGE_BYTES + 1];
    const size_t page = smartcopy_page_size(), offset = (uintptr_t)block % page;
    assert_int_equal(mincore((char *)block - offset, offset + size, pages), 0);
    size_t count = 0;
    for (size_t i = 0; i * page < offset + size; i++)
        count += pages[i] & 1;
    return count;
}

TEST(a_large_calloc_touches_no_new_page_but_clears_a_used_one)
{
    BEGIN();
    smartcopy_arena arena = SMARTCOPY_ARENA_INIT;
    assert_int_equal(resident_pages(smartcopy_arena_calloc(&arena, 512, MIB, 16), 512 * MIB), 0);
    smartcopy_arena_destroy(&arena);
    for (int round = 0; round < 3; round++) { /* new, spare, cached */
        char *block = smartcopy_arena_calloc(&arena, 3, MIB, 16);
        assert_int_equal(resident_pages(block, 3 * MIB) == 0, round == 0);
        assert_true(is_all(block, 3 * MIB, 0));
        memset(block, 'x', 3 * MIB);
        (round ? smartcopy_arena_destroy : smartcopy_arena_reset)(&arena);
    }
}

/* A copy would touch the pages, and leave the old chunk behind. */
static void assert_remapped(const smartcopy_arena *arena, const char *block, size_t size)
{
    assert_int_equal(block[0], 'a');
    assert_in_range(smartcopy_arena_bytes_held(arena), size, size + size / 5);
    assert_true(resident_pages(block, size) * smartcopy_page_size() <= 4 * MIB);
}

TEST(a_large_buffer_or_block_grows_by_remapping)
{
    BEGIN();
    smartcopy_arena arena = SMARTCOPY_ARENA_INIT;
    smartcopy_buffer buffer = SMARTCOPY_BUFFER_INIT;
    assert_non_null(smartcopy_arena_append(&arena, &buffer, "a", 1));
    while (buffer.size < 130 * MIB)
        assert_non_null(smartcopy_arena_extend(&arena, &buffer, 4 * KIB));
    assert_remapped(&arena, buffer.data, buffer.size);
    smartcopy_arena_destroy(&arena);

    char *block = smartcopy_arena_alloc(&arena, 64 * MIB, 16);
    block[0] = 'a';
    for (size_t size = 64 * MIB; size < 130 * MIB; size += 4 * KIB) {
        block = smartcopy_arena_realloc(&arena, block, size, size + 4 * KIB, 16);
        filled(&arena, 1, 1, 'b');
    }
    assert_remapped(&arena, block, 130 * MIB);
    smartcopy_arena_destroy(&arena);
}

TEST(large_blocks_that_take_turns_are_remapped_too)
{
    BEGIN();
    enum { COUNT = 3, STEP = 4 << 10, FINAL = 4 << 20 };
    smartcopy_arena arena = SMARTCOPY_ARENA_INIT;
    char *blocks[COUNT] = {0};
    for (size_t size = 0; size < FINAL; size += STEP) {
        for (int i = 0; i < COUNT; i++) {
            blocks[i] = smartcopy_arena_realloc(&arena, blocks[i], size, size + STEP, 16);
            memset(blocks[i] + size, 'a' + i, STEP);
        }
    }
    for (int i = 0; i < COUNT; i++)
        assert_true(is_all(blocks[i], FINAL, (char)('a' + i)));
    assert_true(smartcopy_arena_bytes_held(&arena) < COUNT * FINAL * 3 / 2);
    smartcopy_arena_destroy(&arena);
}

TEST(a_buffer_grows_into_what_the_last_one_left)
{
    BEGIN();
    for (int life = 0; life < 6; life++) {
        smartcopy_arena arena = SMARTCOPY_ARENA_INIT;
        smartcopy_buffer buffer = SMARTCOPY_BUFFER_INIT;
        system_calls.calls = 0;
        while (buffer.size < 10 * MIB)
            memset(smartcopy_arena_extend(&arena, &buffer, KIB), 'a' + life, KIB);
        assert_true(is_all(buffer.data, buffer.size, (char)('a' + life)));
        smartcopy_arena_destroy(&arena);
    }
    assert_int_equal(system_calls.calls, 0);
}

TEST(remapping_goes_up_to_the_limit_and_no_further)
{
    BEGIN();
    smartcopy_arena arena = arena_with((smartcopy_arena_options){.limit = 10 * MIB});
    smartcopy_buffer buffer = SMARTCOPY_BUFFER_INIT;
    while (smartcopy_arena_extend(&arena, &buffer, KIB))
        assert_true(smartcopy_arena_bytes_held(&arena) <= 10 * MIB);
    assert_in_range(buffer.size, 9 * MIB, 10 * MIB);
    smartcopy_arena_destroy(&arena);
}

TEST(what_the_cache_holds_does_not_use_up_a_limit)
{
    BEGIN();
    live(3500 * KIB, 3500 * KIB);
    smartcopy_arena arena = arena_with((smartcopy_arena_options){.limit = 4 * MIB});
    smartcopy_buffer buffer = SMARTCOPY_BUFFER_INIT;
    assert_non_null(smartcopy_arena_extend(&arena, &buffer, 500 * KIB));
    assert_non_null(smartcopy_arena_extend(&arena, &buffer, 500 * KIB));
    assert_non_null(smartcopy_arena_alloc(&arena, 2 * MIB, 1));
    smartcopy_arena_destroy(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_second_life_asks_for_nothing),
        cmocka_unit_test(a_small_arena_stays_small_after_a_large_one),
        cmocka_unit_test(the_cache_keeps_its_bound_and_can_be_turned_off),
        cmocka_unit_test(chunks_that_nobody_wants_make_way),
        cmocka_unit_test(a_flood_of_small_arenas_leaves_nothing_to_pin_the_heap),
        cmocka_unit_test(trim_frees_and_does_not_cache),
        cmocka_unit_test(the_cache_is_given_up_when_memory_is_short),
        cmocka_unit_test(what_a_thread_leaves_at_its_exit_serves_the_next_and_can_be_released),
        cmocka_unit_test(a_large_arena_asks_for_huge_pages_but_a_large_block_does_not),
        cmocka_unit_test(a_large_calloc_touches_no_new_page_but_clears_a_used_one),
        cmocka_unit_test(a_large_buffer_or_block_grows_by_remapping),
        cmocka_unit_test(large_blocks_that_take_turns_are_remapped_too),
        cmocka_unit_test(a_buffer_grows_into_what_the_last_one_left),
        cmocka_unit_test(remapping_goes_up_to_the_limit_and_no_further),
        cmocka_unit_test(what_the_cache_holds_does_not_use_up_a_limit),
    };
    smartcopy_arena_cache_limit(64 * MIB); /* whatever the environment says */
    return cmocka_run_group_tests(tests, NULL, NULL);
}
