/* Built from the arena's sources alone, with the copy routines below in place of the resolver's.
 * They count, which also shows how much growing costs without a clock. */
#include "tests/arena/common.h"

static size_t copied, filled_bytes;

void *(smartcopy_memmove)(void *dst, const void *src, size_t n)
{
    copied += n;
    return n ? memmove(dst, src, n) : dst;
}

void *(smartcopy_memcpy)(void *dst, const void *src, size_t n)
{
    return (smartcopy_memmove)(dst, src, n);
}

void *(smartcopy_memset)(void *dst, int byte, size_t n)
{
    filled_bytes += n;
    return memset(dst, byte, n);
}

#define assert_copies(call, bytes)       \
    do {                                 \
        copied = 0;                      \
        assert_non_null(call);           \
        assert_int_equal(copied, bytes); \
    } while (0)

TEST(every_byte_that_moves_goes_through_the_chosen_routine)
{
#ifdef SMARTCOPY_SANITIZED_
    SKIP("a sanitized build leaves the inline copies to libc");
#endif
    smartcopy_arena arena = SMARTCOPY_ARENA_INIT;
    smartcopy_buffer buffer = SMARTCOPY_BUFFER_INIT;
    void *block;
    assert_copies(smartcopy_arena_strdup(&arena, "four"), 5);
    assert_copies(smartcopy_arena_strdup_len(&arena, "four", 3), 3);
    assert_copies(smartcopy_arena_printf(&arena, "%d", 123), 4);
    assert_copies(block = smartcopy_arena_memdup(&arena, "eight by", 8, 8), 8);
    assert_copies(block = smartcopy_arena_realloc(&arena, block, 8, 100, 8), 8);
    assert_copies(block = smartcopy_arena_realloc(&arena, block, 100, 20, 8), 20);
    assert_copies(smartcopy_arena_realloc(&arena, block, 20, 6000, 8), 20);

    assert_copies(smartcopy_arena_append(&arena, &buffer, "ten bytes.", 10), 10);
    const size_t capacity = buffer.capacity;
    assert_copies(smartcopy_arena_extend(&arena, &buffer, MIB), capacity);
    smartcopy_arena_destroy(&arena);
}

static size_t appends(void)
{
    return smartcopy_poison_enabled() ? 50000 : 1000000;
}

TEST(two_buffers_among_other_blocks_grow_in_linear_time_and_space)
{
    smartcopy_arena arena = SMARTCOPY_ARENA_INIT;
    smartcopy_buffer a = SMARTCOPY_BUFFER_INIT, b = SMARTCOPY_BUFFER_INIT;
    const size_t count = appends();
    copied = 0;
    for (size_t i = 0; i < count; i++) {
        smartcopy_arena_append(&arena, &a, "a", 1);
        smartcopy_arena_append(&arena, &b, "b", 1);
        if (i % 100 == 0)
            filled(&arena, 1, 1, 'c');
    }
    assert_true(is_all(a.data, count, 'a') && is_all(b.data, count, 'b'));
    assert_in_range(copied, 2 * count, 2 * 3 * count);
    assert_true(smartcopy_arena_bytes_held(&arena) < 2 * 5 * count + MIB);
    smartcopy_arena_destroy(&arena);
}

TEST(a_buffer_that_cannot_double_grows_by_as_much_as_it_can)
{
    struct backing backing = {.largest = 7000};
    smartcopy_arena arena = arena_over(&backing, (smartcopy_arena_options){.max_chunk = KIB});
    smartcopy_buffer buffer = SMARTCOPY_BUFFER_INIT;
    copied = 0;
    while (buffer.size < 6000)
        assert_non_null(smartcopy_arena_append(&arena, &buffer, "a", 1));
    assert_in_range(copied, buffer.size, 5 * buffer.size);
    smartcopy_arena_destroy(&arena);
}

TEST(realloc_by_one_byte_is_linear_too)
{
    smartcopy_arena arena = SMARTCOPY_ARENA_INIT;
    const size_t count = appends();
    char *block = NULL;
    copied = 0;
    for (size_t size = 0; size < count; size++) {
        block = smartcopy_arena_realloc(&arena, block, size, size + 1, 8);
        block[size] = 'a';
    }
    assert_true(is_all(block, count, 'a'));
    assert_in_range(copied, 1, 8 * count);
    assert_true(smartcopy_arena_bytes_held(&arena) < 6 * count);
    smartcopy_arena_destroy(&arena);
}

/* Returns the bytes held, over the blocks' final size. */
static size_t creep_by_turns(size_t count, size_t final, bool scopes, size_t limit)
{
    smartcopy_arena arena = arena_with((smartcopy_arena_options){.limit = limit});
    char *blocks[100] = {0};
    copied = 0;
    for (size_t size = 0; size < final; size++) {
        for (size_t i = 0; i < count; i++) {
            blocks[i] = smartcopy_arena_realloc(&arena, blocks[i], size, size + 1, 1);
            blocks[i][size] = (char)i;
            if (scopes) {
                SMARTCOPY_ARENA_SCOPE(&arena);
                filled(&arena, size % 2 * 100, 1, 's');
            }
        }
    }
    for (size_t i = 0; i < count; i++)
        assert_true(is_all(blocks[i], final, (char)i));
    const size_t held = smartcopy_arena_bytes_held(&arena);
    smartcopy_arena_destroy(&arena);
    return held / (count * final);
}

TEST(blocks_that_grow_by_turns_or_between_scopes_are_linear)
{
    const struct {
        size_t count, final;
    } cases[] = {{1, 20000}, {2, 20000}, {100, 900}, {3, appends() / 2}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (int kind = 0; kind < 4; kind++) {
            const bool scopes = kind % 2;
            const size_t limit = kind / 2 ? SIZE_MAX : 0; /* an arena with one gives room later */
            assert_in_range(creep_by_turns(cases[i].count, cases[i].final, scopes, limit), 1, 24);
            assert_in_range(copied / (cases[i].count * cases[i].final), 1, 32);
        }
    }
}

TEST(calloc_fills_with_the_chosen_routine)
{
#ifdef SMARTCOPY_SANITIZED_
    SKIP("a sanitized build leaves the inline copies to libc");
#endif
    struct backing backing = {0};
    smartcopy_arena arena = arena_over(&backing, DEFAULTS);
    filled_bytes = 0;
    assert_true(is_all(smartcopy_arena_calloc(&arena, 10, 100, 1), 1000, 0));
    assert_true(is_all(smartcopy_arena_calloc(&arena, 1, MIB, 1), MIB, 0));
    assert_int_equal(filled_bytes, 1000 + MIB);
    smartcopy_arena_destroy(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_byte_that_moves_goes_through_the_chosen_routine),
        cmocka_unit_test(two_buffers_among_other_blocks_grow_in_linear_time_and_space),
        cmocka_unit_test(a_buffer_that_cannot_double_grows_by_as_much_as_it_can),
        cmocka_unit_test(realloc_by_one_byte_is_linear_too),
        cmocka_unit_test(blocks_that_grow_by_turns_or_between_scopes_are_linear),
        cmocka_unit_test(calloc_fills_with_the_chosen_routine),
    };
    smartcopy_arena_cache_limit(0); /* a growing block may take a cached chunk far too large */
    return cmocka_run_group_tests(tests, NULL, NULL);
}
