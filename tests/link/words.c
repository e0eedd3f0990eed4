/* Fails if, between any two instructions of a copy or a fill, an aligned word is half written. */
#include "tests/copy/trace.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { WORDS = 40 };
static uint64_t source[WORDS], destination[WORDS];

static void look(size_t steps)
{
    (void)steps;
    for (size_t i = 0; i < WORDS; i++)
        if (destination[i] != 0 && destination[i] != UINT64_MAX)
            abort();
}

static void *fill(void *dst, const void *src, size_t n)
{
    return memset(dst, *(const unsigned char *)src, n);
}

int main(void)
{
    smartcopy_copy_fn *const writers[] = {memcpy, memmove, mempcpy, fill};
    memset(source, 0xff, sizeof source);
    trace_between = look;
    for (size_t i = 0; i < sizeof writers / sizeof *writers; i++)
        for (size_t words = 1; words <= WORDS; words += 1 + words / 4) {
            memset(destination, 0, sizeof destination);
            if (!trace_copy(writers[i], destination, source, 8 * words).steps ||
                !destination[words - 1])
                return 1;
        }
}
