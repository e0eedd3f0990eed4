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

static struct test_case {
    const char *name;
    void (*run)(void);
    const struct test_case *next;
} const *cases;

/* Defines a function that run_case can find by its name. */
#define CASE(name)                                            \
    static void name(void);                                   \
    __attribute__((constructor)) static void add_##name(void) \
    {                                                         \
        static struct test_case added = {#name, name, NULL};  \
        added.next = cases;                                   \
        cases = &added;                                       \
    }                                                         \
    static void name(void)

/* The main function of `PROGRAM CASE [ARG...]`, which exits 0 if that case holds. */
static inline int run_case(int argc, char **argv)
{
    for (const struct test_case *each = cases; argc >= 2 && each; each = each->next)
        if (strcmp(argv[1], each->name) == 0) {
            each->run();
            return 0;
        }
    fprintf(stderr, "usage: %s CASE\n", argv[0]);
    return 2;
}

#endif
