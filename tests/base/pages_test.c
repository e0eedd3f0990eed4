#include "base/pages.h"
#include "tests/base/memory.h"
#include "tests/unit.h"

TEST(a_large_mapping_starts_on_a_huge_page_and_keeps_its_bytes_as_it_grows)
{
    char *const start = smartcopy_pages_map(4 * MIB);
    assert_non_null(start);
    assert_int_equal((uintptr_t)start % HUGE_PAGE_BYTES, 0);
    start[4 * MIB - 1] = 'z';
    char *const grown = smartcopy_pages_remap(start, 4 * MIB, 64 * MIB);
    assert_non_null(grown);
    assert_int_equal(grown[4 * MIB - 1], 'z');
    assert_int_equal(grown[64 * MIB - 1], 0);
    smartcopy_pages_unmap(grown, 64 * MIB);
    assert_int_equal(resident_bytes(grown + 2 * MIB, 2 * MIB), 0);
}

TEST(an_impossible_length_is_refused_and_changes_nothing)
{
    const size_t impossible = SIZE_MAX - 4 * MIB + 1;
    char *const start = smartcopy_pages_map(MIB);
    assert_fails(smartcopy_pages_map(impossible), ENOMEM);
    assert_fails(smartcopy_pages_remap(start, MIB, impossible), ENOMEM);
    start[MIB - 1] = 1;
    smartcopy_pages_unmap(start, MIB);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_large_mapping_starts_on_a_huge_page_and_keeps_its_bytes_as_it_grows),
        cmocka_unit_test(an_impossible_length_is_refused_and_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
