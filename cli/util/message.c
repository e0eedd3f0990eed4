#include "cli/util/message.h"

#include "cli/util/escape.h"
#include "cli/util/terminal.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* A longer message is cut. The buffer is fixed so that running out of memory can be reported. */
enum { MESSAGE_SIZE = 8192 };

PRINTF_LIKE(3, 0)
static void report(const char *kind, int error, const char *format, va_list arguments)
{
    char text[MESSAGE_SIZE];
    const int length = vsnprintf(text, sizeof text, format, arguments);
    progress_clear();
    fprintf(stderr, "smartcopy: %s", kind);
    put_terminal(stderr, text);
    if (length >= MESSAGE_SIZE)
        fputs("...", stderr);
    if (error)
        fprintf(stderr, ": %s", strerror(error));
    fputc('\n', stderr);
}

void fatal(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report("", 0, format, arguments);
    va_end(arguments);
    exit(EXIT_TROUBLE);
}

void fatal_errno(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report("", errno, format, arguments);
    va_end(arguments);
    exit(EXIT_TROUBLE);
}

void warning(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report("warning: ", 0, format, arguments);
    va_end(arguments);
}
