#include "cli/launch/environment.h"

#include "cli/host/paths.h"
#include "cli/util/memory.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef bool match_fn(const char *item, const char *wanted);

/* A variable that holds a list, and the characters that the loader splits it at. */
struct list {
    const char *variable, *separators;
    match_fn *matches;
};

static bool is_same(const char *item, const char *wanted)
{
    return strcmp(item, wanted) == 0;
}

static bool has_file_name(const char *item, const char *file_name)
{
    return is_same(basename(item), file_name);
}

static const struct list preloads = {"LD_PRELOAD", ": ", has_file_name};
static const struct list directories = {"LD_LIBRARY_PATH", ":;", is_same};
static const struct list tunables = {"GLIBC_TUNABLES", ":", is_same};

static const char *value_of(const struct list *list)
{
    const char *const value = getenv(list->variable);
    return value ? value : "";
}

/* Takes over `value`. */
static void store(const struct list *list, char *value)
{
    if (*value ? setenv(list->variable, value, 1) : unsetenv(list->variable))
        fatal_errno("cannot set %s", list->variable);
    free(value);
}

/* The other items keep their order and their separators. */
static void drop(const struct list *list, const char *wanted)
{
    const char *const old = value_of(list);
    char *const items = xasprintf("%s", old);
    char *const kept = xcalloc(strlen(old) + 1, 1);
    char *end = kept;
    bool dropped = false;
    bool first = true;
    for (char *rest = items, *item; (item = strsep(&rest, list->separators));) {
        if (list->matches(item, wanted)) {
            dropped = true;
            continue;
        }
        if (!first)
            *end++ = old[item - items - 1];
        end = stpcpy(end, item);
        first = false;
    }
    free(items);
    if (dropped)
        store(list, kept);
    else
        free(kept);
}

static void prepend(const struct list *list, const char *item)
{
    const char *const old = value_of(list);
    store(list, xasprintf("%s%s%s", item, *old ? ":" : "", old));
}

/* LD_PRELOAD has no way to quote a space, but the loader searches for a bare name. */
static char *add_by_search(char *path, const char *file_name)
{
    if (strpbrk(path, directories.separators))
        return xasprintf("the loader cannot be given the path %s, for its ':' or ';'", path);
    *strrchr(path, '/') = '\0';
    drop(&directories, path);
    prepend(&directories, path);
    prepend(&preloads, file_name);
    return NULL;
}

char *environment_add_preload(const char *file_name)
{
    char *const path = path_of_preload(file_name);
    if (!path)
        return xasprintf("%s is not installed", file_name);
    char *problem = NULL;
    drop(&preloads, file_name);
    if (strpbrk(path, preloads.separators))
        problem = add_by_search(path, file_name);
    else
        prepend(&preloads, path);
    free(path);
    return problem;
}

void environment_remove_preload(const char *file_name)
{
    drop(&preloads, file_name);
}

/* The last setting of a key is the one that glibc obeys. */
static char *setting_in_force(const char *key, size_t length)
{
    char *const items = xasprintf("%s", value_of(&tunables));
    const char *last = NULL;
    for (char *rest = items, *item; (item = strsep(&rest, tunables.separators));)
        if (strncmp(item, key, length) == 0)
            last = item;
    char *const setting = last ? xasprintf("%s", last) : NULL;
    free(items);
    return setting;
}

char *environment_add_tunable(const char *setting)
{
    char *const theirs = setting_in_force(setting, strcspn(setting, "=") + 1);
    if (!theirs)
        prepend(&tunables, setting);
    else if (!is_same(theirs, setting))
        return theirs;
    free(theirs);
    return NULL;
}

void environment_remove_tunable(const char *setting)
{
    drop(&tunables, setting);
}
