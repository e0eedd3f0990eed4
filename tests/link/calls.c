/* A program, in C or C++, that has never heard of smartcopy. It checks what each of libc's copies
 * and fills does, and prints whose code that was. Given a function's name, it overflows that. */
#include "tests/link/whose.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
#include <algorithm>
#endif

/* As _FORTIFY_SOURCE passes it. Volatile, or the compiler would drop the check. */
static volatile size_t room;
static void *result;
#ifdef __GLIBC__
static void *(*volatile const private_mempcpy)(void *, const void *, size_t) = __mempcpy;
#else
#define private_mempcpy mempcpy
#endif

/* NAME, whether it fills, whether it returns the end, and the call */
#define EACH_CALL(X)                                                 \
    X(memcpy, 0, 0, memcpy(dst, src, n))                             \
    X(memmove, 0, 0, memmove(dst, src, n))                           \
    X(mempcpy, 0, 1, mempcpy(dst, src, n))                           \
    X(private_mempcpy, 0, 1, private_mempcpy(dst, src, n))           \
    X(memset, 1, 0, memset(dst, *src, n))                            \
    X(memcpy_chk, 0, 0, __builtin___memcpy_chk(dst, src, n, room))   \
    X(memmove_chk, 0, 0, __builtin___memmove_chk(dst, src, n, room)) \
    X(mempcpy_chk, 0, 1, __builtin___mempcpy_chk(dst, src, n, room)) \
    X(memset_chk, 1, 0, __builtin___memset_chk(dst, *src, n, room))

#define DEFINE(name, fills, ends, call)                           \
    static void call_##name(char *dst, const char *src, size_t n) \
    {                                                             \
        result = call;                                            \
    }
EACH_CALL(DEFINE)

static const struct call {
    const char *name;
    writer *write;
    int fills, returns_end;
} calls[] = {
#define ROW(name, fills, ends, call) {#name, call_##name, fills, ends},
    EACH_CALL(ROW)};

static char from[9000], to[sizeof from + 2];

static void check(const struct call *call)
{
    for (size_t n = 0; n < sizeof from; n += 1 + n / 8) {
        for (size_t i = 0; i < n + 2; i++)
            to[i] = 0;
        room = n;
        call->write(to + 1, from, n);
        if (result != to + 1 + (call->returns_end ? n : 0) || to[0] || to[n + 1])
            abort();
        for (size_t i = 0; i < n; i++)
            if (to[1 + i] != from[call->fills ? 0 : i])
                abort();
    }
}

#ifdef __cplusplus
static void call_copy(char *dst, const char *src, size_t n)
{
    std::copy(src, src + n, dst);
}
#endif

#ifdef IN_LIBRARY
#define main library_main
int main(int argc, char **argv);
#endif

int main(int argc, char **argv)
{
    for (size_t i = 0; i < sizeof from; i++)
        from[i] = (char)(1 + i % 127);
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        if (argc == 1) {
            check(&calls[i]);
            room = ~(size_t)0;
            whose(calls[i].name, calls[i].write);
        } else if (strcmp(argv[1], calls[i].name) == 0) {
            room = 99;
            calls[i].write(to, from, 100);
        }
    }
#ifdef __cplusplus
    whose("std::copy", call_copy);
#endif
    return 0;
}
