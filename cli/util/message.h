/* Messages on stderr. They are escaped for the terminal, so outside text may be passed as it is. */
#ifndef CLI_UTIL_MESSAGE_H
#define CLI_UTIL_MESSAGE_H

/* The exit status of a wrong call or a failure. */
enum { EXIT_TROUBLE = 2 };

#define PRINTF_LIKE(format, first) __attribute__((__format__(__printf__, format, first)))

/* "smartcopy: MESSAGE", then exit(EXIT_TROUBLE). fatal_errno appends ": " and strerror(errno). */
PRINTF_LIKE(1, 2) _Noreturn void fatal(const char *format, ...);
PRINTF_LIKE(1, 2) _Noreturn void fatal_errno(const char *format, ...);

/* "smartcopy: warning: MESSAGE" */
PRINTF_LIKE(1, 2) void warning(const char *format, ...);

#endif
