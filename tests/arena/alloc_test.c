#include "tests/arena/common.h"

#include <wchar.h>

TEST(the_sizes_that_are_abi_stay_put)
{
    assert_int_equal(sizeof(smartcopy_arena), 256);
    assert_int_equal(offsetof(smartcopy_arena, top_), 0);
    assert_int_equal(offsetof(smartcopy_arena, bottom_), 8);
    assert_int_equal(sizeof(smartcopy_mark), 40);
    assert_int_equal(sizeof(smartcopy_arena_options), 16 * sizeof(void *));
    assert_int_equal(sizeof(smartcopy_buffer), 4 * sizeof(void *));
}

TEST(size_0_is_not_null_and_takes_nothing)
{
    assert_non_null(smartcopy_arena_alloc(&arena, 0, 8));
    assert_non_null(smartcopy_arena_memdup(&arena, NULL, 0, 1));
    assert_non_null(smartcopy_arena_calloc(&arena, SIZE_MAX, 0, 1));
    for (size_t align = 1; align; align *= 2)
        filled(0, align, 0);
    assert_int_equal(smartcopy_arena_bytes_held(&arena), 0);
    filled(16, 16, 'a');
    for (size_t align = 1; align; align *= 2)
        filled(0, align, 0);
    assert_int_equal(smartcopy_arena_bytes_used(&arena), 16);
}

TEST(blocks_go_downward_and_are_counted_exactly)
{
    NEEDS_EXACT_LAYOUT();
    const char *first = filled(16, 16, 'a');
    assert_ptr_equal(filled(3, 1, 'b'), first - 3);
    assert_int_equal(smartcopy_arena_bytes_used(&arena), 19);
    assert_ptr_equal(filled(8, 8, 'c'), first - 16);
    assert_int_equal(smartcopy_arena_bytes_used(&arena), 32);
    for (size_t i = 0; i < 100000; i++)
        filled(13, 1, 'd');
    assert_int_equal(smartcopy_arena_bytes_used(&arena), 32 + 1300000);
}

static void refuse_bad_requests(void)
{
    const size_t held = smartcopy_arena_bytes_held(&arena),
                 used = smartcopy_arena_bytes_used(&arena);
    for (size_t k = 0; k <= 4200; k++) {
        assert_fails(smartcopy_arena_alloc(&arena, SIZE_MAX - k, 1), ENOMEM);
        assert_fails(smartcopy_arena_alloc(&arena, SIZE_MAX - k, 16), ENOMEM);
        assert_fails(smartcopy_arena_alloc(&arena, SIZE_MAX - k, 4096), ENOMEM);
        assert_fails(smartcopy_arena_alloc(&arena, SIZE_MAX / 2 + k, (size_t)1 << k % 20), ENOMEM);
        assert_fails(smartcopy_arena_alloc(&arena, MAX_REQUEST - k, 8), ENOMEM);
    }
    assert_fails(smartcopy_arena_alloc(&arena, 1, SIZE_MAX / 2 + 1), ENOMEM);
    assert_fails(smartcopy_arena_calloc(&arena, SIZE_MAX / 2 + 2, 2, 1), ENOMEM);
    assert_fails(SMARTCOPY_ARENA_NEW_ARRAY(&arena, uint64_t, SIZE_MAX / 8 + 2), ENOMEM);
    assert_fails(smartcopy_arena_alloc(&arena, 8, 0), EINVAL);
    assert_fails(smartcopy_arena_alloc(&arena, 8, 3), EINVAL);
    static const volatile size_t bad[] = {0, 3, 6, 12, 24, 4097, SIZE_MAX};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_fails(smartcopy_arena_alloc(&arena, i, bad[i]), EINVAL);
    assert_int_equal(smartcopy_arena_bytes_held(&arena), held);
    assert_int_equal(smartcopy_arena_bytes_used(&arena), used);
}

/* A macro, so that what is constant here is constant in the inline path. */
#define assert_stays_inside(size, align)                                                        \
    do {                                                                                        \
        start_with(                                                                             \
            OPTIONS(.buffer = buffer, .buffer_size = room, .flags = SMARTCOPY_ARENA_NO_HEAP));  \
        for (const char *block; (block = smartcopy_arena_alloc(&arena, size, align));)          \
            REQUIRE(lies_within(block, size, buffer, room) && (uintptr_t)block % (align) == 0); \
    } while (0)

TEST(no_form_of_the_inline_path_rounds_past_the_bottom)
{
    static _Alignas(64) char memory[256];
    static const volatile size_t size = 7, align = 32;
    for (size_t room = 0; room < 200; room++) {
        char *const buffer = memory + 1 + room * 5 % 16;
        assert_stays_inside(7, 1);
        assert_stays_inside(7, 32);
        assert_stays_inside(7, SIZE_MAX / 2 + 1);
        assert_stays_inside(size, 16);
        assert_stays_inside(size, 32);
        assert_stays_inside(size, align);
    }
}

/* Callers that are already compiled count on it. */
TEST(the_slow_path_leaves_top_aligned_even_for_a_block_elsewhere)
{
    for (size_t size = 0; size <= MIB; size += MIB) {
        start_with(DEFAULTS);
        filled(1, 1, 'a');
        assert_non_null(smartcopy_arena_alloc_slow_(&arena, size, 8));
        assert_int_equal(arena.top_ % 8, 0);
    }
}

TEST(bad_requests_fail_and_change_nothing)
{
    start_backed(DEFAULTS);
    backing.largest = 16 * MIB;
    refuse_bad_requests();
    const char *block = filled(100, 1, 'a');
    refuse_bad_requests();
    filled(100, 1, 'b');
    assert_true(is_all(block, 100, 'a'));
    smartcopy_arena_reset(&arena);
    refuse_bad_requests();
}

TEST(a_size_above_4_gib_is_not_cut_short)
{
    start_backed(DEFAULTS);
    backing.largest = 2048 * MIB - 1;
    const size_t size = smartcopy_arena_size_(7, 5 * KIB, MIB);
    assert_fails(smartcopy_arena_alloc(&arena, size, 8), ENOMEM);

    NEEDS_EXACT_LAYOUT();
    smartcopy_arena_init(&arena, NULL);
    if (!smartcopy_arena_alloc(&arena, size, 8))
        SKIP("malloc does not grant 5 GiB here");
    assert_in_range(smartcopy_arena_bytes_used(&arena), size, size + 7);
    assert_true(smartcopy_arena_bytes_held(&arena) > size);
}

TEST(typed_macros_give_size_and_alignment)
{
    struct wide {
        _Alignas(128) char byte;
    };
    struct list {
        char tag;
        uint32_t items[];
    };
    size_t count = 10;
    assert_non_null(SMARTCOPY_ARENA_NEW_FLEX(&arena, struct list, items, count++));
    assert_non_null(SMARTCOPY_ARENA_NEW_ARRAY(&arena, uint32_t[3], count++));
    assert_int_equal(count, 12);
    assert_int_equal(smartcopy_arena_bytes_used(&arena), 4 + 10 * 4 + 11 * 12);
    assert_int_equal((uintptr_t)SMARTCOPY_ARENA_NEW(&arena, struct wide) % 128, 0);
    assert_fails(SMARTCOPY_ARENA_NEW_FLEX(&arena, struct list, items, SIZE_MAX / 4), ENOMEM);
}

TEST(strings_are_copied_whole_and_terminated)
{
    assert_string_equal(smartcopy_arena_strdup(&arena, ""), "");
    assert_string_equal(smartcopy_arena_strdup(&arena, "arena"), "arena");
    assert_string_equal(smartcopy_arena_strdup_len(&arena, "arena", 3), "are");
    assert_string_equal(smartcopy_arena_strdup_len(&arena, NULL, 0), "");
    assert_memory_equal(smartcopy_arena_strdup_len(&arena, "a\0bc", 3), "a\0b", 4);
    static const volatile size_t endless = SIZE_MAX;
    assert_fails(smartcopy_arena_strdup_len(&arena, "", endless), ENOMEM);
}

TEST(printf_of_any_length_crosses_chunk_ends)
{
    const char *letters = filled(20000, 1, 'p');
    const smartcopy_mark start = smartcopy_arena_mark(&arena);
    for (int length = 0; length <= 20000; length += 1 + length / 1024 * 7) {
        const char *text = smartcopy_arena_printf(&arena, "%.*s", length, letters);
        assert_true(is_all(text, (size_t)length, 'p') && text[length] == '\0');
        if (length % 100 == 0)
            smartcopy_arena_rewind(&arena, start);
    }
}

TEST(printf_passes_on_a_failed_conversion_or_allocation)
{
    start_with(OPTIONS(.flags = SMARTCOPY_ARENA_NO_HEAP));
    assert_fails(smartcopy_arena_printf(&arena, "%d", 1), ENOMEM);
    assert_fails(smartcopy_arena_printf(&arena, "%1000d", 1), ENOMEM);
    assert_fails(smartcopy_arena_printf(&arena, "%ls", (wchar_t[]){0xd800, 0}), EILSEQ);
    assert_int_equal(smartcopy_arena_bytes_held(&arena), 0);
}

SUITE(NULL, tidy_up)
