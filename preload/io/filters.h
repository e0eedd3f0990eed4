/* What the io preload and `smartcopy run` agree on about seccomp filters.
 *
 * A filter may kill a process for a system call that the preload adds, and cannot be asked first.
 * So `run` tries those calls in a child. If that lives, `run` leaves the number of filters in a
 * variable. Filters are never removed, so a descendant with that many has those and no others. */
#ifndef PRELOAD_IO_FILTERS_H
#define PRELOAD_IO_FILTERS_H

#include "base/machine.h"

#include <string.h>

#define FILTERS_VARIABLE "SMARTCOPY_FILTERS_TRIED"
#define FILTERS_FILE "/proc/self/status"

/* Without /proc, or under a filter before Linux 5.9. */
enum { FILTERS_UNKNOWN = -1 };

/* Not strtol, which from glibc 2.38 is a function that older ones lack. */
static inline long filters_number(const char *text, char end)
{
    unsigned number = 0;
    for (; *text >= '0' && *text <= '9'; text++)
        number = 10 * number + (unsigned)(*text - '0');
    return number && *text == end ? (long)number : FILTERS_UNKNOWN;
}

/* Takes the result of opening FILTERS_FILE, and closes it. */
static inline long filters_count(int fd)
{
    static const char key[] = "\nSeccomp_filters:\t";
    if (fd < 0)
        return FILTERS_UNKNOWN;
    char text[4096] = "";
    raw_syscall(SYS_read, fd, (long)text, sizeof text - 1, 0, 0, 0);
    raw_syscall(SYS_close, fd, 0, 0, 0, 0, 0);
    if (strstr(text, "\nSeccomp:\t0\n"))
        return 0;
    const char *const line = strstr(text, key);
    return line ? filters_number(line + strlen(key), '\n') : FILTERS_UNKNOWN;
}

#endif
