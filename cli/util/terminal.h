/* Colour and progress, on a terminal only. */
#ifndef CLI_UTIL_TERMINAL_H
#define CLI_UTIL_TERMINAL_H

#include <stdbool.h>
#include <stddef.h>

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_GOOD, STYLE_WARN, STYLE_BAD };

/* What to print on stdout to change to that style: "" unless it is a terminal that is not dumb,
 * and NO_COLOR is unset or empty. */
const char *style(enum style wanted);

/* Rewrites one line on stderr, if that is a terminal. Clear it before printing anything else. */
void progress_show(const char *what, size_t done, size_t total);
void progress_clear(void);

#endif
