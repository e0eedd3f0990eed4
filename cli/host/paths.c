#include "cli/host/paths.h"

#include "cli/util/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

/* The makefile defines both; these are configure's defaults, for tools that read the file alone. */
#ifndef BINDIR
#define BINDIR "/usr/local/bin"
#define PKGLIBDIR "/usr/local/lib/smartcopy"
#endif

char *path_of_self(void)
{
    /* /proc may be absent, and names the loader when that was the command: AT_BASE is then 0. */
    char *path = getauxval(AT_BASE) ? realpath("/proc/self/exe", NULL) : NULL;
    if (!path)
        path = realpath((const char *)getauxval(AT_EXECFN), NULL);
    if (!path)
        fatal_errno("cannot find the smartcopy executable");
    return path;
}

/* Moves *path to its next name, and returns the length of that; 0 at the end. */
static size_t next_name(const char **path)
{
    *path += strspn(*path, "/");
    return strcspn(*path, "/");
}

char *path_between(const char *from, const char *to)
{
    size_t length;
    while ((length = next_name(&from)) == next_name(&to) && length && !strncmp(from, to, length)) {
        from += length;
        to += length;
    }
    char *way = xasprintf("%s/", *to ? to : ".");
    for (; (length = next_name(&from)); from += length) {
        char *longer = xasprintf("../%s", way);
        free(way);
        way = longer;
    }
    return way;
}

static char *existing(const char *base, const char *directory, const char *file_name)
{
    char *candidate = xasprintf("%s/%s%s", base, directory, file_name);
    char *path = realpath(candidate, NULL);
    free(candidate);
    return path;
}

char *path_of_preload(const char *file_name)
{
    char *home = path_of_self(), *installed = path_between(BINDIR, PKGLIBDIR);
    *strrchr(home, '/') = '\0';
    char *path = existing(home, ".libs/", file_name);
    if (!path)
        path = existing(home, installed, file_name);
    if (!path) /* bindir may be a link, as /bin is */
        path = existing(PKGLIBDIR, "", file_name);
    free(installed);
    free(home);
    return path;
}
