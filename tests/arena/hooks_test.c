#include "tests/arena/common.h"

#include <pthread.h>

TEST(a_block_keeps_its_contents_at_every_size_with_or_without_an_arena)
{
    for (int with_arena = 0; with_arena < 2; with_arena++) {
        smartcopy_arena_set_current(with_arena ? &arena : NULL);
        char *blocks[2] = {smartcopy_hook_calloc(1, 1), smartcopy_hook_malloc(1)};
        REQUIRE(blocks[1]);
        blocks[1][0] = 1;
        for (size_t size = 1, next; size < 2 * MIB; size = next) {
            next = size + size / 3 + 1;
            for (int i = 0; i < 2; i++) {
                blocks[i] = smartcopy_hook_realloc(blocks[i], next);
                assert_true((uintptr_t)blocks[i] % 16 == 0 && is_all(blocks[i], size, (char)i));
                memset(blocks[i], i, next);
            }
        }
        assert_int_equal(smartcopy_arena_bytes_used(&arena) > 4 * MIB, with_arena);
        blocks[1] = smartcopy_hook_realloc(blocks[1], 10);
        assert_true(is_all(blocks[1], 10, 1));
        smartcopy_hook_free(blocks[0]);
        assert_null(smartcopy_hook_realloc(blocks[1], 0));
    }
    assert_ptr_equal(smartcopy_arena_set_current(NULL), &arena);
}

TEST(the_edges_are_as_mallocs)
{
    smartcopy_arena_set_current(&arena);
    char *first = smartcopy_hook_malloc(0), *second = smartcopy_hook_realloc(NULL, 0);
    assert_true(first && second && first != second);
    smartcopy_hook_free(NULL);
    for (size_t k = 0; k < 40; k++) {
        assert_fails(smartcopy_hook_malloc(SIZE_MAX - k), ENOMEM);
        assert_fails(smartcopy_hook_realloc(first, SIZE_MAX - k), ENOMEM);
    }
    assert_fails(smartcopy_hook_calloc(SIZE_MAX / 2 + 2, 2), ENOMEM);
    smartcopy_arena_set_current(NULL);
}

TEST(freeing_the_last_block_gives_its_space_back)
{
    for (int i = 0; i < 1000; i++)
        assert_null(smartcopy_arena_resize(&arena, smartcopy_arena_resize(&arena, NULL, 64), 0));
    assert_int_equal(smartcopy_arena_bytes_used(&arena), 0);
}

TEST(a_block_may_come_back_when_another_arena_or_none_is_current)
{
    smartcopy_arena other = SMARTCOPY_ARENA_INIT;
    char *block = memset(smartcopy_hook_malloc(100), 'm', 100);
    smartcopy_arena_set_current(&arena);
    block = smartcopy_hook_realloc(block, 200);
    assert_true(is_all(block, 100, 'm') && smartcopy_arena_bytes_used(&arena) == 0);
    smartcopy_hook_free(block);

    block = memset(smartcopy_hook_malloc(100), 'a', 100);
    const size_t used = smartcopy_arena_bytes_used(&arena);
    smartcopy_arena_set_current(&other);
    char *copy = smartcopy_hook_realloc(block, 200);
    smartcopy_hook_free(block);
    assert_int_equal(smartcopy_arena_bytes_used(&arena), used);
    smartcopy_arena_destroy(&arena);
    smartcopy_arena_set_current(NULL);
    copy = smartcopy_hook_realloc(copy, 50);
    smartcopy_arena_destroy(&other);
    assert_true(is_all(copy, 50, 'a'));
    smartcopy_hook_free(copy);
}

static void *swap_current(void *theirs)
{
    return smartcopy_arena_set_current(theirs);
}

TEST(each_thread_has_its_own_current_arena)
{
    smartcopy_arena mine = SMARTCOPY_ARENA_INIT, theirs = SMARTCOPY_ARENA_INIT;
    smartcopy_arena_set_current(&mine);
    pthread_t thread;
    void *found;
    assert_int_equal(pthread_create(&thread, NULL, swap_current, &theirs), 0);
    assert_int_equal(pthread_join(thread, &found), 0);
    assert_null(found);
    assert_ptr_equal(smartcopy_arena_set_current(NULL), &mine);
}

SUITE(NULL, tidy_up)
