#include "cli/util/memory.h"

#include <smartcopy/arena.h>
#include <stdio.h>
#include <stdlib.h>

static void *checked(void *block)
{
    if (!block)
        fatal("out of memory");
    return block;
}

void *xcalloc(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size ? size : 1));
}

void *xreallocarray(void *block, size_t count, size_t size)
{
    return checked(reallocarray(block, count ? count : 1, size ? size : 1));
}

char *xasprintf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text;
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : text);
}

static smartcopy_arena until_exit;

void *lasting(size_t size)
{
    return checked(smartcopy_arena_calloc(&until_exit, 1, size, _Alignof(max_align_t)));
}

char *vformatted(const char *format, va_list arguments)
{
    return checked(smartcopy_arena_vprintf(&until_exit, format, arguments));
}

char *formatted(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *const text = vformatted(format, arguments);
    va_end(arguments);
    return text;
}
