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

static struct CMUnitTest suite_cases[64];
static size_t suite_size;

static inline void add_case(struct CMUnitTest added)
{
    if (suite_size == COUNT_OF(suite_cases))
        abort();
    suite_cases[suite_size++] = added;
}

/* Defines a case, and adds it to the suite in the order of the lines. */
#define TEST(name) TEST_AFTER(, name)
/* The same, for a case that begins with `prologue`. That has cmocka's `state`, and may skip. */
#define TEST_AFTER(prologue, name) \
    TEST_ADDED_BY(add_case((struct CMUnitTest)cmocka_unit_test(name));, prologue, name)
#define TEST_ADDED_BY(statements, prologue, name)                              \
    static void body_of_##name(void);                                          \
    static void name(void **state __attribute__((unused)))                     \
    {                                                                          \
        prologue;                                                              \
        body_of_##name();                                                      \
    }                                                                          \
    __attribute__((constructor(1000 + __LINE__))) static void add_##name(void) \
    {                                                                          \
        statements                                                             \
    }                                                                          \
    static void body_of_##name(void)

/* Defines main, which runs every case. Either of cmocka's fixtures may be NULL. */
#define SUITE(before_all, after_each)                                                       \
    int main(void)                                                                          \
    {                                                                                       \
        for (size_t i = 0; i < suite_size; i++)                                             \
            suite_cases[i].teardown_func = (after_each);                                    \
        return _cmocka_run_group_tests("tests", suite_cases, suite_size, before_all, NULL); \
    }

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
