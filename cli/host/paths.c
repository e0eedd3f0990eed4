#include "cli/host/paths.h"

#include "cli/host/process.h"
#include "cli/util/memory.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

/* The makefile defines both; these are configure's defaults, for tools that read the file alone. */
#ifndef BINDIR
#define BINDIR "/usr/local/bin"
#define PKGLIBDIR "/usr/local/lib/smartcopy"
#endif

/* A line of the map is "START-END ... PATH", and only the path has a slash. */
static char *file_mapped_at(uintptr_t address)
{
    FILE *const map = process_open("/proc/self", "maps");
    char *line = NULL, *path = NULL, *rest;
    for (size_t room = 0; map && getline(&line, &room, map) > 0;)
        if (strtoull(line, &rest, 16) <= address && address < strtoull(rest + 1, &rest, 16) &&
            (rest = strchr(rest, '/')))
            path = formatted("%.*s", (int)strcspn(rest, "\n"), rest);
    free(line);
    if (map)
        fclose(map);
    return path;
}

/* Not by /proc/self/exe, which names the loader when that was the command. */
char *path_of_self(void)
{
    char *path = file_mapped_at((uintptr_t)path_of_self);
    if (!path || access(path, F_OK) != 0)
        path = realpath((const char *)getauxval(AT_EXECFN), lasting(PATH_MAX));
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

static char *parent_of(const char *path)
{
    const char *const slash = strrchr(path, '/');
    return formatted("%.*s", slash ? (int)(slash - path) : 0, path);
}

char *path_moved(const char *to, const char *from, const char *home)
{
    size_t length;
    while ((length = next_name(&from)) == next_name(&to) && length && !strncmp(from, to, length)) {
        from += length;
        to += length;
    }
    for (; (length = next_name(&from)); from += length)
        home = parent_of(home);
    return formatted("%s%s%s", home, *to ? "/" : "", to);
}

char *path_of_preload(const char *file_name)
{
    const char *const home = parent_of(path_of_self());
    /* The last is for a bindir that is a link, as /bin is. */
    const char *const folders[] = {formatted("%s/.libs", home), path_moved(PKGLIBDIR, BINDIR, home),
                                   PKGLIBDIR};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        char *const path = formatted("%s/%s", folders[i], file_name);
        if (access(path, F_OK) == 0)
            return path;
    }
    return NULL;
}
