/* What every cmocka suite starts from. */
#ifndef TESTS_UNIT_H
#define TESTS_UNIT_H

#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define TEST(name) static void name(void **state __attribute__((unused)))

/* `./dev test` shows the lines that start with "skipped:". */
#define SKIP(...)                               \
    do {                                        \
        print_message("skipped: " __VA_ARGS__); \
        print_message("\n");                    \
        skip();                                 \
    } while (0)

#define assert_fails(call, error)       \
    do {                                \
        errno = 0;                      \
        assert_null(call);              \
        assert_int_equal(errno, error); \
    } while (0)

/* TEST_ONLY and TEST_EXCEPT, in the environment, choose cases by a pattern with * and ?. */
__attribute__((constructor)) static void choose_cases(void)
{
    cmocka_set_test_filter(getenv("TEST_ONLY"));
    cmocka_set_skip_filter(getenv("TEST_EXCEPT"));
}

/* A number below `bound` (splitmix64): the same seed gives the same test on every libc. */
static inline uint64_t random_below(uint64_t *seed, uint64_t bound)
{
    uint64_t z = *seed += 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return (z ^ (z >> 31)) % bound;
}

#endif
