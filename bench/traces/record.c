/* A preload that records a program's copies. The first process to make enough of them creates the
 * file that $TRACE names. Build it with -fno-builtin and without _FORTIFY_SOURCE, so that bcopy
 * stays a call into libc. */
#include "bench/traces/trace.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { START_UP_CALLS = 50000 }; /* which are left out */

static struct traced_call calls[TRACE_CALLS];
static atomic_size_t seen;

static void save(void)
{
    const char *const path = getenv("TRACE");
    FILE *const file = path ? fopen(path, "wbx") : NULL;
    if (file && (fwrite(calls, sizeof calls, 1, file) != 1 || fclose(file) != 0))
        perror(path);
}

void *memmove(void *dst, const void *src, size_t n)
{
    const size_t index = n <= TRACE_LONGEST ? seen++ - START_UP_CALLS : SIZE_MAX;
    if (index < TRACE_CALLS)
        calls[index] = (struct traced_call){(uint32_t)n, (uintptr_t)src % TRACE_WINDOW,
                                            (uintptr_t)dst % TRACE_WINDOW};
    if (index == TRACE_CALLS - 1)
        save();
    bcopy(src, dst, n); /* NOLINT(clang-analyzer-security.insecureAPI.bcopy) */
    return dst;
}

void *memcpy(void *dst, const void *src, size_t n) __attribute__((alias("memmove")));
