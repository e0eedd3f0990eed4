/* Allocation that ends the command with a message when it fails. */
#ifndef CLI_UTIL_MEMORY_H
#define CLI_UTIL_MEMORY_H

#include "cli/util/message.h"

#include <stdarg.h>
#include <stddef.h>

#ifndef COUNT_OF
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#endif

#define NEVER_NULL __attribute__((__returns_nonnull__))

/* The caller frees what these return. */
NEVER_NULL void *xcalloc(size_t count, size_t size);
NEVER_NULL void *xreallocarray(void *block, size_t count, size_t size);
NEVER_NULL PRINTF_LIKE(1, 2) char *xasprintf(const char *format, ...);

/* Zeroed memory, and strings, that last until the command ends. Nobody frees them. */
NEVER_NULL void *lasting(size_t size);
NEVER_NULL PRINTF_LIKE(1, 2) char *formatted(const char *format, ...);
NEVER_NULL PRINTF_LIKE(1, 0) char *vformatted(const char *format, va_list arguments);

#endif
