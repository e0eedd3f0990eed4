/* The part of cmocka that the tests use, for musl and cross builds: Debian has no cmocka for those.
 * A failed assertion ends the program. */
#ifndef CROSS_CMOCKA_H
#define CROSS_CMOCKA_H

#include <fnmatch.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct CMUnitTest {
    const char *name;
    void (*run)(void **state);
    int (*setup)(void **state), (*teardown_func)(void **state);
    void *state;
};

static jmp_buf cmocka_skipped;
static const char *cmocka_only, *cmocka_except;

#define cmocka_set_test_filter(pattern) (cmocka_only = (pattern))
#define cmocka_set_skip_filter(pattern) (cmocka_except = (pattern))
#define print_message(...) (printf(__VA_ARGS__), fflush(stdout))
#define skip() longjmp(cmocka_skipped, 1)
#define fail() (printf("\n%s:%d: failed\n", __FILE__, __LINE__), exit(1))
#define fail_msg(...) (printf(__VA_ARGS__), fail())

#define assert_true(c) ((c) ? (void)0 : fail_msg("not true: %s", #c))
#define assert_false(c) assert_true(!(c))
#define assert_null(p) assert_true((p) == NULL)
#define assert_non_null(p) assert_true((p) != NULL)
#define assert_int_equal(a, b) assert_true((uintmax_t)(a) == (uintmax_t)(b))
#define assert_int_not_equal(a, b) assert_true((uintmax_t)(a) != (uintmax_t)(b))
#define assert_ptr_equal(a, b) assert_int_equal((uintptr_t)(a), (uintptr_t)(b))
#define assert_ptr_not_equal(a, b) assert_int_not_equal((uintptr_t)(a), (uintptr_t)(b))
#define assert_string_equal(a, b) assert_true(strcmp(a, b) == 0)
#define assert_string_not_equal(a, b) assert_true(strcmp(a, b) != 0)
#define assert_memory_equal(a, b, n) assert_true(memcmp(a, b, n) == 0)
#define assert_in_range(a, min, max) \
    assert_true((uintmax_t)(a) - (uintmax_t)(min) <= (uintmax_t)(max) - (uintmax_t)(min))
#define assert_float_equal(a, b, epsilon) \
    assert_true(__builtin_fabsf((float)(a) - (float)(b)) <= (float)(epsilon))

/* clang-format off */
#define cmocka_unit_test(run) {#run, run, NULL, NULL, NULL}
/* clang-format on */
#define _cmocka_run_group_tests(name, ...) cmocka_run(__VA_ARGS__)

static void cmocka_run_one(const struct CMUnitTest *test, void *group_state)
{
    static void *state;
    if ((cmocka_only && fnmatch(cmocka_only, test->name, 0) != 0) ||
        (cmocka_except && fnmatch(cmocka_except, test->name, 0) == 0))
        return;
    print_message("[ RUN      ] %s\n", test->name);
    state = group_state ? group_state : test->state;
    assert_true(!test->setup || test->setup(&state) == 0);
    if (!setjmp(cmocka_skipped)) {
        test->run(&state);
        print_message("[       OK ] %s\n", test->name);
    } else {
        print_message("[  SKIPPED ] %s\n", test->name);
    }
    assert_true(!test->teardown_func || test->teardown_func(&state) == 0);
}

static inline int cmocka_run(const struct CMUnitTest *tests, size_t count, int (*setup)(void **),
                             int (*teardown)(void **))
{
    void *state = NULL;
    print_message("[==========] Running %zu test(s).\n", count);
    if (setup && setup(&state) != 0)
        return 1;
    for (size_t i = 0; i < count; i++)
        cmocka_run_one(&tests[i], state);
    return teardown && teardown(&state) != 0;
}

#endif
