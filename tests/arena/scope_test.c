#include "tests/arena/common.h"

TEST(a_repeated_scope_at_a_chunks_end_takes_one_chunk)
{
    for (int checked = 0; checked < 2; checked++) {
        start_backed(DEFAULTS);
        smartcopy_mark full;
        do {
            full = smartcopy_arena_mark(&arena);
            filled(128, 8, 'a');
        } while (backing.calls < 2);
        smartcopy_arena_rewind(&arena, full);
        smartcopy_arena_trim(&arena);
        backing.calls = 0;
        for (int round = 0; round < 4000; round++) {
            smartcopy_mark mark;
            smartcopy_arena_mark_words_(&arena, mark.private_, checked);
            filled(128, 8, 'b');
            smartcopy_arena_rewind(&arena, mark);
        }
        assert_int_equal(backing.calls, 1);
    }
}

TEST(a_scope_keeps_an_older_large_block_that_is_the_only_one)
{
    const char *only = filled(MIB, 16, 'a');
    {
        SMARTCOPY_ARENA_SCOPE(&arena);
    }
    assert_true(smartcopy_arena_bytes_used(&arena) >= MIB);
    for (int i = 0; i < 20000; i++)
        filled(100, 1, 'b');
    assert_true(is_all(only, MIB, 'a'));
}

static int leave_by_return(void)
{
    SMARTCOPY_ARENA_SCOPE(&arena);
    filled(100, 1, 'q');
    SMARTCOPY_ARENA_SCOPE(&arena);
    return *filled(5000, 1, 'r');
}

TEST(the_scope_macro_rewinds_after_the_result_is_computed)
{
    filled(10, 1, 'a');
    assert_int_equal(leave_by_return(), 'r');
    assert_int_equal(smartcopy_arena_bytes_used(&arena), 10);
}

static char heard[8];

static void hear(void *letter)
{
    heard[strlen(heard)] = *(char *)letter;
}

static void add_letter(char letter)
{
    assert_int_equal(smartcopy_arena_add_cleanup(&arena, hear, filled(3000, 1, letter)), 0);
}

static void add_x(void *unused __attribute__((unused)))
{
    add_letter('x');
}

TEST(cleanups_run_newest_first_at_rewind_reset_and_destroy)
{
    add_letter('a');
    add_letter('b');
    const smartcopy_mark mark = smartcopy_arena_mark(&arena);
    add_letter('c');
    assert_int_equal(smartcopy_arena_add_cleanup(&arena, add_x, NULL), 0);
    add_letter('d');
    smartcopy_arena_rewind(&arena, mark);
    assert_string_equal(heard, "dxc");
    smartcopy_arena_reset(&arena);
    assert_string_equal(heard, "dxcba");
    add_letter('e');
    tidy_up(NULL);
    assert_string_equal(heard, "dxcbae");
}

static void count_call(void *calls)
{
    ++*(int *)calls;
}

TEST(an_arena_may_live_in_one_of_its_own_blocks)
{
    smartcopy_arena_cache_limit(0); /* so that a chunk is gone once it is given up */
    for (size_t size = sizeof(smartcopy_arena); size < 8 * MIB; size *= 8) {
        for (int backed = 0; backed < 2; backed++) {
            (backed ? start_backed : start_with)(DEFAULTS);
            smartcopy_arena *moved = smartcopy_arena_alloc(&arena, size, 16);
            *moved = arena;
            arena = (smartcopy_arena)SMARTCOPY_ARENA_INIT;
            int calls = 0;
            assert_int_equal(smartcopy_arena_add_cleanup(moved, count_call, &calls), 0);
            const smartcopy_mark mark = smartcopy_arena_mark(moved);
            assert_non_null(smartcopy_arena_alloc(moved, 5000, 1));
            smartcopy_arena_rewind(moved, mark);
            for (int i = 0; i < 100; i++)
                assert_non_null(smartcopy_arena_printf(moved, "%500d", i));
            smartcopy_arena_destroy(moved);
            assert_true(calls == 1 && !backing.loans);
        }
    }
}

SUITE(NULL, tidy_up)
