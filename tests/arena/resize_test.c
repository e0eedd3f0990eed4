#include "tests/arena/common.h"

TEST(the_last_block_keeps_its_contents_and_reuses_its_space)
{
    static const struct {
        size_t from, to, align;
    } cases[] = {{5, 3, 1},   {100, 101, 1}, {100, 104, 4}, {7, 7, 64},
                 {101, 3, 8}, {10, 3000, 1}, {3000, 10, 1}, {100, 0, 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        start_with(DEFAULTS);
        const char *neighbour = filled(3, 1, 'n');
        const size_t from = cases[i].from, to = cases[i].to, align = cases[i].align;
        char *block = smartcopy_arena_memdup(&arena, (char[3000]){"abcdefg"}, from, 1);
        block = smartcopy_arena_realloc(&arena, block, from, to, align);
        assert_int_equal((uintptr_t)block % align, 0);
        assert_memory_equal(block, "abcdefg", smaller(smaller(from, to), 7));
        assert_in_range(smartcopy_arena_bytes_used(&arena), 3 + to, 3 + to + align - 1);
        filled(3700 - to, 1, 'z');
        assert_int_equal(smartcopy_arena_bytes_held(&arena), 4 * KIB);
        assert_true(is_all(neighbour, 3, 'n'));
    }
}

static void *just_below(void *buffer, size_t size)
{
    return (char *)buffer - size;
}

TEST(a_block_that_borders_on_the_current_chunk_is_not_its_last)
{
    NEEDS_EXACT_LAYOUT();
    static _Alignas(64) char memory[4 * KIB + 64], *const buffer = memory + 4 * KIB;
    start_with(
        OPTIONS(.buffer = buffer, .buffer_size = 64, .allocate = just_below, .context = buffer));
    char *block = filled(64, 1, 'a');
    smartcopy_arena_realloc(&arena, filled(8, 1, 'b'), 8, 0, 1);
    block = smartcopy_arena_realloc(&arena, block, 64, 8, 1);
    smartcopy_arena_rewind(&arena, smartcopy_arena_mark(&arena));
    assert_true(is_all(block, 8, 'a'));
}

TEST(a_failed_resize_leaves_the_block_and_the_buffer_alone)
{
    start_with(OPTIONS(.limit = 8 * KIB));
    char *block = filled(100, 1, 'a');
    assert_fails(smartcopy_arena_realloc(&arena, block, 100, SIZE_MAX, 1), ENOMEM);
    assert_fails(smartcopy_arena_realloc(&arena, block, 100, 9 * KIB, 1), ENOMEM);
    assert_fails(smartcopy_arena_realloc(&arena, block, 100, 50, 3), EINVAL);
    smartcopy_buffer buffer = SMARTCOPY_BUFFER_INIT;
    assert_non_null(smartcopy_arena_append(&arena, &buffer, "abc", 3));
    assert_fails(smartcopy_arena_extend(&arena, &buffer, SIZE_MAX - 2), ENOMEM);
    assert_fails(smartcopy_arena_extend(&arena, &buffer, 9 * KIB), ENOMEM);
    assert_fails(smartcopy_arena_extend(&arena, &(smartcopy_buffer){.align = 3}, 1), EINVAL);
    assert_string_equal(smartcopy_arena_finish(&arena, &buffer), "abc");
    assert_true(is_all(block, 100, 'a'));
}

TEST(a_buffer_can_append_itself)
{
    smartcopy_buffer buffer = SMARTCOPY_BUFFER_INIT;
    smartcopy_arena_append(&arena, &buffer, "abc", 3);
    while (buffer.size < 100000)
        assert_non_null(smartcopy_arena_append(&arena, &buffer, buffer.data, buffer.size));
    assert_memory_equal(buffer.data, "abc", 3);
    assert_memory_equal(buffer.data, (char *)buffer.data + 3, buffer.size - 3);
}

TEST(a_buffer_keeps_its_alignment_and_finishes_at_its_size)
{
    smartcopy_buffer bytes = {.align = 1}, wide = {.align = 256};
    assert_string_equal(smartcopy_arena_finish(&arena, &bytes), "");
    memset(smartcopy_arena_extend(&arena, &bytes, 100), 'a', 100);
    smartcopy_arena_append(&arena, &bytes, "bc", 2);
    bytes.size--;
    assert_string_equal((char *)smartcopy_arena_finish(&arena, &bytes) + 99, "ab");
    assert_int_equal(smartcopy_arena_bytes_used(&arena), 1 + 102);
    for (int i = 0; i < 100; i++)
        assert_int_equal((uintptr_t)smartcopy_arena_extend(&arena, &wide, 256) % 256, 0);
}

TEST(a_buffer_can_fill_nearly_all_of_an_arena_with_no_heap)
{
    static char memory[3000];
    start_with(
        OPTIONS(.buffer = memory, .buffer_size = sizeof memory, .flags = SMARTCOPY_ARENA_NO_HEAP));
    smartcopy_buffer buffer = SMARTCOPY_BUFFER_INIT;
    while (smartcopy_arena_append(&arena, &buffer, "a", 1))
        continue;
    assert_in_range(strlen(smartcopy_arena_finish(&arena, &buffer)), 2940, 2999);
}

enum between { NOTHING, MARK, SCOPE, SHRINK_AND_MARK };

/* Blocks grow by turns, a byte at a time. A remap counts as a move, so the bound is a loose one. */
static void creep(size_t count, size_t final, enum between between)
{
    char *blocks[100] = {0};
    size_t moved = 0;
    for (size_t size = 0; size < final; size++) {
        for (size_t i = 0; i < count; i++) {
            const size_t asked = size + 1 + (between == SHRINK_AND_MARK);
            char *grown = smartcopy_arena_realloc(&arena, blocks[i], size, asked, 1);
            grown = smartcopy_arena_realloc(&arena, grown, asked, size + 1, 1);
            REQUIRE(grown);
            moved += grown != blocks[i] && size >= KIB ? size : 0;
            (blocks[i] = grown)[size] = (char)i;
            if (between == SCOPE) {
                SMARTCOPY_ARENA_SCOPE(&arena);
                filled(size % 2 * 100, 1, 's');
            } else if (between != NOTHING) {
                smartcopy_arena_mark(&arena);
            }
        }
    }
    for (size_t i = 0; i < count; i++)
        assert_true(is_all(blocks[i], final, (char)i));
    assert_in_range(moved, 1, 8 * count * final);
    assert_true(smartcopy_arena_bytes_held(&arena) <= 8 * count * final + 128 * KIB);
    tidy_up(NULL);
}

TEST(growth_is_linear_whatever_comes_between_the_steps)
{
    for (enum between between = NOTHING; between <= SHRINK_AND_MARK; between++) {
        creep(1, 20000, between);
        creep(100, 3000, between);
        start_backed(DEFAULTS);
        creep(2, smartcopy_poison_enabled() ? 5000 : 200000, between);
        start_with(OPTIONS(.limit = 100 * MIB));
        creep(2, smartcopy_poison_enabled() ? 5000 : 300000, between);
    }
}

TEST(a_block_that_shrinks_to_a_little_keeps_a_little)
{
    for (size_t i = 0; i < 200; i++) {
        const size_t size = i % 2 ? 3 * KIB : MIB;
        char *block = memset(smartcopy_arena_alloc(&arena, size, 1), 'a', 10);
        assert_true(is_all(smartcopy_arena_realloc(&arena, block, size, 10, 1), 10, 'a'));
    }
    assert_int_equal(smartcopy_arena_bytes_used(&arena), 200 * 10);
    assert_true(smartcopy_arena_bytes_held(&arena) < 2 * MIB);
}

SUITE(NULL, tidy_up)
