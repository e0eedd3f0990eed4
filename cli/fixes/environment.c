#include "cli/fixes/environment.h"

#include "cli/host/paths.h"
#include "cli/util/memory.h"
#include "ifunc/tunables.h"

#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

const struct list preloads = {"LD_PRELOAD", ": ", true};
const struct list library_path = {"LD_LIBRARY_PATH", ":;", false};
const struct list glibc_tunables = {"GLIBC_TUNABLES", ":", false};
const struct list our_tunables = {TUNABLES_VARIABLE, ":", false};

const char *environment_value(const struct list *list)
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

/* The list's value less `unwanted`. The other items keep their order and their separators. */
static char *without(const struct list *list, const char *unwanted)
{
    const char *const old = environment_value(list);
    char *const items = xasprintf("%s", old);
    char *const kept = xcalloc(strlen(old) + 1, 1);
    char *end = kept;
    bool first = true;
    for (char *rest = items, *item; (item = strsep(&rest, list->separators));) {
        if (strcmp(list->by_file_name ? basename(item) : item, unwanted) == 0)
            continue;
        if (!first)
            *end++ = old[item - items - 1];
        end = stpcpy(end, item);
        first = false;
    }
    free(items);
    return kept;
}

bool environment_has(const struct list *list, const char *item)
{
    char *const others = without(list, item);
    const bool has = strcmp(others, environment_value(list)) != 0;
    free(others);
    return has;
}

void environment_prepend(const struct list *list, const char *item)
{
    const char *const old = environment_value(list);
    store(list, xasprintf("%s%s%s", item, *old ? ":" : "", old));
}

void environment_remove(const struct list *list, const char *item)
{
    if (environment_has(list, item))
        store(list, without(list, item));
}

char *environment_find(const struct list *list, const char *key)
{
    const size_t length = strlen(key);
    char *const items = xasprintf("%s", environment_value(list));
    const char *last = NULL;
    for (char *rest = items, *item; (item = strsep(&rest, list->separators));)
        if (list->by_file_name ? strcmp(basename(item), key) == 0
                               : strncmp(item, key, length) == 0 && item[length] == '=')
            last = item;
    char *const setting = last ? xasprintf("%s", last) : NULL;
    free(items);
    return setting;
}

bool environment_has_malformed_setting(const struct list *list)
{
    char *const items = xasprintf("%s", environment_value(list));
    bool malformed = false;
    for (char *rest = items, *item; (item = strsep(&rest, list->separators));)
        malformed |= strchr(item, '=') != strrchr(item, '=') || (!rest && !strchr(item, '='));
    free(items);
    return malformed;
}

/* The loader would complain of such a file in every program, and go on without it. */
static char *why_unloadable(const char *path)
{
    struct statvfs mount;
    if (access(path, R_OK) != 0)
        return xasprintf("%s cannot be read", path);
    if (statvfs(path, &mount) == 0 && (mount.f_flag & ST_NOEXEC))
        return xasprintf("%s is on a noexec mount", path);
    if (strpbrk(path, preloads.separators) && strpbrk(path, library_path.separators))
        return xasprintf("the loader cannot be given the path %s, for its ':' or ';'", path);
    return NULL;
}

static void append_preload(const char *item)
{
    environment_remove(&preloads, basename(item));
    const char *const old = environment_value(&preloads);
    store(&preloads, xasprintf("%s%s%s", old, *old ? ":" : "", item));
}

/* Ours stand in this order, so that each sees the program's calls before the next serves them. */
static void sort_preloads(void)
{
    static const char *const order[] = {"libsmartcopy-profile.so", "libsmartcopy-prefault.so",
                                        "libsmartcopy-io.so", "libsmartcopy-memcpy.so"};
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        char *const item = environment_find(&preloads, order[i]);
        if (item)
            append_preload(item);
        free(item);
    }
}

static void search_first(const char *folder)
{
    environment_remove(&library_path, folder);
    environment_prepend(&library_path, folder);
}

/* A 32-bit child's loader would complain of our files, so it is led to empty ones. That costs every
 * child a system call, and is done only on a machine that has such a loader. */
static void add_preload_from(const char *home, const char *file_name)
{
    char *const empties = xasprintf("%s/i686", home);
    const bool with_empties = access("/lib/ld-linux.so.2", F_OK) == 0 && access(empties, F_OK) == 0;
    char *const path =
        xasprintf("%s/%s%s", home, with_empties ? PLATFORM_FOLDER "/" : "", file_name);
    /* LD_PRELOAD has no way to quote a space, but the loader searches for a bare name, and passes
     * over files that are not for its machine. */
    const bool by_search = strpbrk(path, preloads.separators);
    if (by_search && with_empties)
        search_first(empties);
    if (by_search)
        search_first(home);
    append_preload(by_search ? file_name : path);
    sort_preloads();
    free(path);
    free(empties);
}

char *environment_add_preload(const char *file_name)
{
    char *const path = path_of_preload(file_name);
    if (!path)
        return xasprintf("%s is not installed", file_name);
    char *const problem = why_unloadable(path);
    *strrchr(path, '/') = '\0';
    if (!problem)
        add_preload_from(path, file_name);
    free(path);
    return problem;
}
