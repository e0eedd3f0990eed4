/* For the programs that the scripts here run under a preload. They use no test library: its own
 * allocations and reads would be in the way, and other C libraries have none. */
#ifndef TESTS_PRELOAD_CASE_H
#define TESTS_PRELOAD_CASE_H

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { KIB = 1 << 10, MIB = 1 << 20, PAGE = 4096 };

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define REQUIRE(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))

static inline _Noreturn void fail(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: %s is false\n", file, line, condition);
    _exit(1);
}

struct test_case {
    const char *name;
    void (*run)(void);
};

/* clang-format off */
#define CASE(name) {#name, name}
/* clang-format on */

/* The main function of `PROGRAM CASE [ARG...]`, which exits 0 if that case holds. */
static inline int run_case(const struct test_case *cases, size_t count, int argc, char **argv)
{
    for (size_t i = 0; argc >= 2 && i < count; i++)
        if (strcmp(argv[1], cases[i].name) == 0) {
            cases[i].run();
            return 0;
        }
    fprintf(stderr, "usage: %s CASE\n", argv[0]);
    return 2;
}

#endif
