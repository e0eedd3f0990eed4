#include "cli/util/terminal.h"

#include "cli/util/escape.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

static bool progress_shown;

static bool is_terminal(int fd)
{
    const char *term = getenv("TERM");
    return isatty(fd) && !(term && strcmp(term, "dumb") == 0);
}

static bool colour_enabled(void)
{
    const char *no_color = getenv("NO_COLOR");
    return is_terminal(STDOUT_FILENO) && !(no_color && *no_color);
}

const char *style(enum style wanted)
{
    static const char *const codes[] = {
        [STYLE_PLAIN] = "\033[0m", [STYLE_BOLD] = "\033[1m",  [STYLE_DIM] = "\033[2m",
        [STYLE_GOOD] = "\033[32m", [STYLE_WARN] = "\033[33m", [STYLE_BAD] = "\033[31m",
    };
    return colour_enabled() ? codes[wanted] : "";
}

void progress_show(const char *what, size_t done, size_t total)
{
    if (!is_terminal(STDERR_FILENO))
        return;
    fprintf(stderr, ERASE_LINE "%3zu%% ", total ? 100 * done / total : 0);
    put_terminal(stderr, what);
    progress_shown = true;
}

void progress_clear(void)
{
    if (progress_shown)
        fputs(ERASE_LINE, stderr);
    progress_shown = false;
}
