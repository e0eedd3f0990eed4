/* smartcopy_gather, with the kernel in use. gather.sh runs this again with each of the others. */
#include "tests/unit.h"

#include <smartcopy.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { AREA = 64 << 10, MOST_PIECES = 60, UNTOUCHED = 0xee };

/* Each lies between pages that cannot be touched. No byte of `pool` is 0 or UNTOUCHED. */
static uint8_t *pool, *output;

static uint8_t *map_between_guards(void)
{
    uint8_t *const start = mmap(NULL, 3 * AREA, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return start == MAP_FAILED || mprotect(start + AREA, AREA, PROT_READ | PROT_WRITE)
               ? NULL
               : start + AREA;
}

static int map_areas(void **state)
{
    (void)state;
    pool = map_between_guards();
    output = map_between_guards();
    uint64_t seed = 1;
    for (size_t i = 0; pool && i < AREA; i++)
        pool[i] = (uint8_t)(1 + random_below(&seed, UNTOUCHED - 1));
    return pool && output ? 0 : -1;
}

/* Into a buffer that ends `margin` bytes before a guard page. */
static void check_gather(const struct iovec *pieces, size_t count, size_t capacity, size_t margin)
{
    uint8_t *const dst = output + AREA - margin - capacity;
    memset(dst - 1, UNTOUCHED, 1 + capacity + margin);
    size_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += pieces[i].iov_len;

    assert_int_equal(smartcopy_gather(dst, capacity, pieces, count), sum);
    assert_int_equal(dst[-1], UNTOUCHED);
    for (size_t i = 0; i < margin; i++)
        assert_int_equal(dst[capacity + i], UNTOUCHED);
    if (sum > capacity)
        return;
    for (size_t i = 0, at = 0; i < count; at += pieces[i++].iov_len)
        assert_true(!pieces[i].iov_len || !memcmp(dst + at, pieces[i].iov_base, pieces[i].iov_len));
    for (size_t at = sum; at < capacity; at++) /* nothing from beside a piece stays behind */
        assert_true(dst[at] == 0 || dst[at] == UNTOUCHED);
}

TEST(joins_a_piece_of_every_size_at_either_end_of_a_page)
{
    for (size_t size = 0; size <= 2200; size++) {
        const struct iovec first = {pool, size}, last = {pool + AREA - size, size};
        check_gather(&first, 1, size, 0);
        check_gather(&first, 1, size + 70, size % 64);
        check_gather(&last, 1, size + 70, 0);
    }
}

TEST(loads_nothing_from_the_page_after_a_short_piece)
{
    for (size_t before_end = 0; before_end <= 130; before_end++)
        for (size_t size = 0; size <= before_end; size++)
            check_gather(&(struct iovec){pool + AREA - before_end, size}, 1, 200, 0);
}

TEST(joins_random_pieces_into_any_capacity)
{
    static const size_t longest[] = {1, 16, 64, 64, 300, 1000};
    uint64_t seed = 2;
    /* The list too ends at a guard page, which a look ahead must not pass. */
    struct iovec *const list_end = (void *)(map_between_guards() + AREA);
    for (unsigned round = 0; round < 6000; round++) {
        const size_t count = (size_t)random_below(&seed, MOST_PIECES);
        struct iovec *const pieces = list_end - count;
        size_t sum = 0;
        for (size_t i = 0; i < count; i++) {
            const size_t size = (size_t)random_below(&seed, longest[round % COUNT_OF(longest)] + 1);
            uint8_t *const places[] = {pool + random_below(&seed, AREA - size), pool + AREA - size,
                                       size ? pool : NULL};
            pieces[i] = (struct iovec){places[random_below(&seed, COUNT_OF(places))], size};
            sum += size;
        }
        const size_t capacities[] = {sum, sum + (size_t)random_below(&seed, 100),
                                     (size_t)random_below(&seed, sum + 1)};
        check_gather(pieces, count, capacities[random_below(&seed, COUNT_OF(capacities))],
                     round % 5 ? (size_t)random_below(&seed, 70) : 0);
    }
}

TEST(measures_with_no_buffer)
{
    const struct iovec pieces[] = {{NULL, 0}, {pool, 5}, {pool, 3000}};
    assert_int_equal(smartcopy_gather(NULL, 0, NULL, 0), 0);
    assert_int_equal(smartcopy_gather(NULL, 0, pieces, 1), 0);
    assert_int_equal(smartcopy_gather(NULL, 0, pieces, 3), 3005);
}

TEST(a_sum_that_overflows_is_size_max)
{
    static const struct {
        size_t sizes[3], sum;
    } cases[] = {
        {{SIZE_MAX - 3, 1, 1}, SIZE_MAX - 1},
        {{10, SIZE_MAX - 9, 0}, SIZE_MAX},
        {{10, SIZE_MAX, 20}, SIZE_MAX},
        {{SIZE_MAX / 2 + 1, SIZE_MAX / 2 + 1, 7}, SIZE_MAX},
    };
    for (size_t row = 0; row < COUNT_OF(cases); row++) {
        struct iovec pieces[MOST_PIECES] = {{0}};
        for (size_t i = 0; i < 3; i++)
            pieces[i] = (struct iovec){pool, cases[row].sizes[i]};
        assert_true(smartcopy_gather(output, AREA, pieces, 3) == cases[row].sum);
        assert_true(smartcopy_gather(output, AREA, pieces, MOST_PIECES) == cases[row].sum);
    }
}

static char joined_early[8];

__attribute__((constructor(101))) static void gather_early(void)
{
    static char text[] = "early";
    const struct iovec pieces[] = {{text + 2, 3}, {text, 2}};
    smartcopy_gather(joined_early, 5, pieces, 2);
}

TEST(works_before_the_constructor)
{
    assert_string_equal(joined_early, "rlyea");
}

SUITE(map_areas, NULL)
