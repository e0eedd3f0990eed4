#include "tests/arena/common.h"

TEST(a_repeated_scope_at_a_chunks_end_takes_one_chunk)
{
    for (int checked = 0; checked < 2; checked++) {
        struct backing backing = {0};
        smartcopy_arena arena = arena_over(&backing, DEFAULTS);
        smartcopy_mark full;
        do {
            full = smartcopy_arena_mark(&arena);
            filled(&arena, 128, 8, 'a');
        } while (backing.calls < 2);
        smartcopy_arena_rewind(&arena, full);
        smartcopy_arena_trim(&arena);
        backing.calls = 0;
        for (int round = 0; round < 4000; round++) {
            smartcopy_mark mark;
            smartcopy_arena_mark_words_(&arena, mark.private_, checked);
            filled(&arena, 128, 8, 'b');
            smartcopy_arena_rewind(&arena, mark);
        }
        assert_int_equal(backing.calls, 1);
        smartcopy_arena_destroy(&arena);
    }
}

TEST(a_scope_keeps_an_older_large_block_that_is_the_only_one)
{
    smartcopy_arena arena = SMARTCOPY_ARENA_INIT;
    const char *only = filled(&arena, MIB, 16, 'a');
    {
        SMARTCOPY_ARENA_SCOPE(&arena);
    }
    assert_true(smartcopy_arena_bytes_used(&arena) >= MIB);
    for (int i = 0; i < 20000; i++)
        filled(&arena, 100, 1, 'b');
    assert_true(is_all(only, MIB, 'a'));
    smartcopy_arena_destroy(&arena);
}

static int leave_by_return(smartcopy_arena *arena)
{
    SMARTCOPY_ARENA_SCOPE(arena);
    return *filled(arena, 5000, 1, 'r');
}

TEST(the_scope_macro_unwinds_however_the_block_is_left)
{
    smartcopy_arena arena = SMARTCOPY_ARENA_INIT;
    filled(&arena, 10, 1, 'a');
    assert_int_equal(leave_by_return(&arena), 'r');
    assert_int_equal(smartcopy_arena_bytes_used(&arena), 10);
    for (int i = 0;; i++) {
        SMARTCOPY_ARENA_SCOPE(&arena);
        assert_int_equal(smartcopy_arena_bytes_used(&arena), 10);
        filled(&arena, 100, 1, 'b');
        if (i == 0)
            continue;
        break;
    }
    assert_int_equal(smartcopy_arena_bytes_used(&arena), 10);
    {
        SMARTCOPY_ARENA_SCOPE(&arena);
        filled(&arena, 100, 1, 'c');
        SMARTCOPY_ARENA_SCOPE(&arena);
        filled(&arena, 100, 1, 'd');
        goto out;
    }
out:
    assert_int_equal(smartcopy_arena_bytes_used(&arena), 10);
    smartcopy_arena_destroy(&arena);
}

static char heard[8];

static void hear(void *letter)
{
    heard[strlen(heard)] = *(char *)letter;
}

static void add_letter(smartcopy_arena *arena, char letter)
{
    assert_int_equal(smartcopy_arena_add_cleanup(arena, hear, filled(arena, 3000, 1, letter)), 0);
}

static void add_x(void *arena)
{
    add_letter(arena, 'x');
}

TEST(cleanups_run_newest_first_at_rewind_reset_and_destroy)
{
    smartcopy_arena arena = SMARTCOPY_ARENA_INIT;
    add_letter(&arena, 'a');
    add_letter(&arena, 'b');
    const smartcopy_mark mark = smartcopy_arena_mark(&arena);
    add_letter(&arena, 'c');
    assert_int_equal(smartcopy_arena_add_cleanup(&arena, add_x, &arena), 0);
    add_letter(&arena, 'd');
    smartcopy_arena_rewind(&arena, mark);
    assert_string_equal(heard, "dxc");
    smartcopy_arena_reset(&arena);
    assert_string_equal(heard, "dxcba");
    add_letter(&arena, 'e');
    smartcopy_arena_destroy(&arena);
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
            struct backing backing = {0};
            smartcopy_arena first = backed ? arena_over(&backing, DEFAULTS) : arena_with(DEFAULTS);
            smartcopy_arena *arena = smartcopy_arena_alloc(&first, size, 16);
            *arena = first;
            int calls = 0;
            assert_int_equal(smartcopy_arena_add_cleanup(arena, count_call, &calls), 0);
            assert_int_equal(leave_by_return(arena), 'r');
            for (int i = 0; i < 100; i++)
                filled(arena, 500, 1, 'a');
            smartcopy_arena_destroy(arena);
            assert_true(calls == 1 && !backing.loans);
        }
    }
}

SUITE(NULL, NULL)
