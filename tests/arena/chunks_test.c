#include "tests/arena/common.h"

TEST(chunks_double_up_to_the_cap)
{
    start_backed(OPTIONS(.first_chunk = KIB, .max_chunk = 6 * KIB));
    static const size_t expected[] = {KIB, 2 * KIB, 4 * KIB, 6 * KIB, 6 * KIB};
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        while (backing.calls == i)
            filled(24, 8, 'a');
        assert_int_equal(backing.loans->size, expected[i]);
    }
}

TEST(a_big_request_has_its_own_chunk_and_does_not_inflate_the_next)
{
    start_backed(DEFAULTS);
    const char *first = filled(10, 1, 'a');
    filled(MIB, 1, 'b');
    assert_in_range((uintptr_t)first - (uintptr_t)filled(10, 1, 'c'), 10, 64);
    assert_in_range(smartcopy_arena_bytes_held(&arena), MIB, MIB + 5 * KIB);
    while (backing.calls == 2)
        filled(10, 1, 'd');
    assert_int_equal(backing.loans->size, 8 * KIB);
}

TEST(smaller_chunks_serve_when_large_ones_are_refused)
{
    static const size_t largest[] = {MIB, 100000, 300};
    for (size_t i = 0; i < COUNT_OF(largest); i++) {
        start_backed(OPTIONS(.max_chunk = 64 * MIB));
        backing.largest = largest[i];
        errno = 0;
        for (size_t n = 0; n < largest[i] / 10; n++)
            filled(64, 8, 'a');
        /* Each chunk but the first is asked for at no more than twice the size of the last. */
        assert_in_range(backing.refusals, 1, backing.calls / 2 + 4);
        assert_int_equal(errno, 0);
    }
}

/* The blocks are not touched, so the gigabyte stays virtual. */
static void hold_little_more_than(size_t total, size_t smallest, size_t largest)
{
    start_with(DEFAULTS);
    uint64_t seed = 1;
    size_t asked = 0;
    while (asked < total) {
        const size_t size = smallest + (size_t)random_below(&seed, largest - smallest + 1);
        REQUIRE(smartcopy_arena_alloc(&arena, size, 1));
        asked += size;
    }
    assert_in_range(smartcopy_arena_bytes_held(&arena), asked, asked + asked / 3 + MIB);
}

TEST(memory_held_stays_within_a_third_of_what_was_asked)
{
    NEEDS_EXACT_LAYOUT();
    hold_little_more_than(10000000, 1, 1);
    for (size_t total = 10000000; total <= 1000000000; total *= 100) {
        for (size_t size = 256; size <= 4 * MIB; size *= 2) {
            hold_little_more_than(total, size + 1, size + 1);
            hold_little_more_than(total, size - 40, size - 40);
            hold_little_more_than(total, 1, 3 * size);
        }
    }
}

TEST(the_buffer_comes_first_again_after_a_reset_but_not_after_destroy)
{
    static char buffer[256];
    start_with(OPTIONS(.buffer = buffer, .buffer_size = sizeof buffer));
    for (int round = 0; round < 2; round++) {
        assert_true(lies_within(filled(200, 1, 'a'), 200, buffer, sizeof buffer));
        assert_false(lies_within(filled(200, 1, 'b'), 200, buffer, sizeof buffer));
        smartcopy_arena_reset(&arena);
    }
    smartcopy_arena_destroy(&arena);
    assert_false(lies_within(filled(1, 1, 'c'), 1, buffer, sizeof buffer));
}

TEST(the_limit_holds_and_spare_chunks_do_not_stand_in_its_way)
{
    start_with(OPTIONS(.limit = 100000));
    while (smartcopy_arena_alloc(&arena, 400, 8))
        assert_true(smartcopy_arena_bytes_held(&arena) <= 100000);
    assert_int_equal(errno, ENOMEM);
    assert_true(smartcopy_arena_bytes_used(&arena) > 90000);
    smartcopy_arena_reset(&arena);
    filled(99000, 8, 'a');
    assert_true(smartcopy_arena_bytes_held(&arena) <= 100000);
}

static size_t last_complaint;

static int relent_once(void *context, smartcopy_arena *short_one, size_t size)
{
    REQUIRE(context == &backing && short_one == &arena);
    last_complaint = size;
    const bool retry = backing.largest == 1 || size == SIZE_MAX || size == 1;
    backing.largest = MIB;
    return retry;
}

TEST(the_handler_hears_of_each_shortage_and_may_ask_for_another_try)
{
    start_backed(OPTIONS(.out_of_memory = relent_once));
    backing.largest = 1;
    filled(100, 1, 'a');
    assert_int_equal(last_complaint, 100);
    assert_fails(smartcopy_arena_alloc(&arena, 1, 3), EINVAL);
    assert_int_equal(last_complaint, 100);
    assert_fails(smartcopy_arena_alloc(&arena, 2 * MIB, 1), ENOMEM);
    assert_int_equal(last_complaint, 2 * MIB);

    /* What can never be granted is not tried, whatever the handler says. */
    const size_t calls = backing.calls;
    assert_fails(smartcopy_arena_calloc(&arena, SIZE_MAX, 2, 1), ENOMEM);
    assert_int_equal(last_complaint, SIZE_MAX);
    assert_fails(smartcopy_arena_alloc(&arena, 1, SIZE_MAX / 2 + 1), ENOMEM);
    assert_int_equal(backing.calls, calls);
}

static void *from_parent(void *parent, size_t size)
{
    return smartcopy_arena_alloc(parent, size, 1);
}

TEST(an_arena_can_back_another)
{
    smartcopy_arena parent = SMARTCOPY_ARENA_INIT;
    start_with(OPTIONS(.allocate = from_parent, .context = &parent));
    filled(10001, 64, 'a');
    assert_int_equal(smartcopy_arena_bytes_used(&parent), smartcopy_arena_bytes_held(&arena));
    tidy_up(NULL);
    smartcopy_arena_destroy(&parent);
}

TEST(senseless_options_are_refused)
{
    static const smartcopy_arena_options senseless[] = {
        {.buffer_size = 1},
        {.buffer = &last_complaint, .buffer_size = SIZE_MAX},
        {.release = backing_release},
        {.first_chunk = SIZE_MAX},
        {.first_chunk = 2, .max_chunk = 1},
        {.flags = 2},
        {.reserved_[5] = 1},
    };
    for (size_t i = 0; i < COUNT_OF(senseless); i++) {
        errno = 0;
        assert_int_equal(smartcopy_arena_init(&arena, &senseless[i]), -1);
        assert_int_equal(errno, EINVAL);
    }
    assert_int_equal(smartcopy_arena_init(&arena, NULL), 0);
}

/* Sizes from 100 bytes to 3 MB, perhaps some of them in scopes. No block is touched. */
static void play_round(uint64_t seed, bool scopes)
{
    for (int i = 0; i < 100; i++) {
        const smartcopy_mark mark = smartcopy_arena_mark(&arena);
        const size_t size = (size_t)(100 + random_below(&seed, 100)) << random_below(&seed, 15);
        REQUIRE(smartcopy_arena_alloc(&arena, size, 8));
        if (scopes && random_below(&seed, 4) == 0)
            smartcopy_arena_rewind(&arena, mark);
    }
    smartcopy_arena_reset(&arena);
}

/* A scope's spare may serve a smaller block, so with scopes the choices take a while to settle. */
TEST(a_round_that_is_repeated_soon_needs_no_new_chunk)
{
    for (uint64_t seed = 0; seed < 10; seed++) {
        const bool scopes = seed % 2;
        start_backed(DEFAULTS);
        for (int round = 0; round < (scopes ? 5 : 2); round++) {
            backing.calls = 0;
            play_round(seed, scopes);
        }
        assert_int_equal(backing.calls, 0);
    }
}

TEST(ever_larger_rounds_do_not_pile_up_spare_chunks)
{
    for (int backed = 0; backed < 2; backed++) {
        (backed ? start_backed : start_with)(DEFAULTS);
        for (size_t size = 10 * KIB; size < 20 * MIB; size += size / 10) {
            assert_non_null(smartcopy_arena_alloc(&arena, size, 1));
            smartcopy_arena_reset(&arena);
            assert_true(smartcopy_arena_bytes_held(&arena) <= 3 * size + 4 * MIB);
        }
    }
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static size_t depth_of(const struct room *room)
{
    return room ? 1 + larger(depth_of(room->child[0]), depth_of(room->child[1])) : 0;
}

TEST(a_request_passes_only_a_few_of_thousands_of_rooms_or_spares)
{
    start_with(OPTIONS(.max_chunk = 512));
    uint64_t seed = 1;
    for (size_t i = 0; i < 4000; i++) {
        const size_t size = KIB + (size_t)random_below(&seed, KIB), align = (size_t)1 << i % 9;
        REQUIRE(smartcopy_arena_realloc(&arena, filled(size, 1, 'a'), size, size + 1, align));
    }
    assert_in_range(depth_of(state_of(&arena)->room_tree), 12, 24);
    smartcopy_arena_reset(&arena);
    size_t piles = 0;
    for (const struct chunk *chunk = state_of(&arena)->spares; chunk; chunk = chunk->larger)
        piles++;
    assert_in_range(piles, 1, 40);
}

SUITE(NULL, tidy_up)
