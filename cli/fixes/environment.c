#include "cli/fixes/environment.h"

#include "cli/fixes/sandbox.h"
#include "cli/host/paths.h"
#include "cli/util/memory.h"
#include "ifunc/tunables.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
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

static void store(const struct list *list, const char *value)
{
    if (*value ? setenv(list->variable, value, 1) : unsetenv(list->variable))
        fatal_errno("cannot set %s", list->variable);
}

/* The list's value less `unwanted`. The other items keep their order and their separators. */
static char *without(const struct list *list, const char *unwanted)
{
    const char *const old = environment_value(list);
    char *const items = formatted("%s", old);
    char *const kept = lasting(strlen(old) + 1);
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
    return kept;
}

bool environment_has(const struct list *list, const char *item)
{
    return strcmp(without(list, item), environment_value(list)) != 0;
}

void environment_prepend(const struct list *list, const char *item)
{
    const char *const old = environment_value(list);
    store(list, formatted("%s%s%s", item, *old ? ":" : "", old));
}

void environment_remove(const struct list *list, const char *item)
{
    if (environment_has(list, item))
        store(list, without(list, item));
}

const char *environment_find(const struct list *list, const char *key)
{
    const size_t length = strlen(key);
    char *const items = formatted("%s", environment_value(list));
    const char *last = NULL;
    for (char *rest = items, *item; (item = strsep(&rest, list->separators));)
        if (list->by_file_name ? strcmp(basename(item), key) == 0
                               : strncmp(item, key, length) == 0 && item[length] == '=')
            last = item;
    return last;
}

bool environment_has_malformed_setting(const struct list *list)
{
    char *const items = formatted("%s", environment_value(list));
    bool malformed = false;
    for (char *rest = items, *item; (item = strsep(&rest, list->separators));)
        malformed |= strchr(item, '=') != strrchr(item, '=') || (!rest && !strchr(item, '='));
    return malformed;
}

/* The loader would complain of such a file in every program, and go on without it. */
static char *why_unloadable(const char *path)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return formatted("%s cannot be read", path);
    void *const code = mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
    close(fd);
    if (code == MAP_FAILED)
        return formatted("%s is on a noexec mount", path);
    munmap(code, 1);
    if (strpbrk(path, preloads.separators) && strpbrk(path, library_path.separators))
        return formatted("the loader cannot be given the path %s, for its ':' or ';'", path);
    return NULL;
}

static void append_preload(const char *item)
{
    environment_remove(&preloads, basename(item));
    const char *const old = environment_value(&preloads);
    store(&preloads, formatted("%s%s%s", old, *old ? ":" : "", item));
}

/* Ours stand in this order, so that each sees the program's calls before the next serves them. */
static void sort_preloads(void)
{
    static const char *const order[] = {"libsmartcopy-profile.so", "libsmartcopy-prefault.so",
                                        "libsmartcopy-io.so", "libsmartcopy-memcpy.so"};
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        const char *const item = environment_find(&preloads, order[i]);
        if (item)
            append_preload(item);
    }
}

static void search_first(const char *folder)
{
    environment_remove(&library_path, folder);
    environment_prepend(&library_path, folder);
}

/* A 32-bit child's loader would complain of our files, so it is led to stubs. That costs every
 * child a system call, and is done only on a machine that has such a loader. */
static void add_preload_from(const char *home, const char *file_name)
{
    char *const stubs = formatted("%s/i686", home);
    const bool with_stubs = access("/lib/ld-linux.so.2", F_OK) == 0 && access(stubs, F_OK) == 0 &&
                            sandbox_allows_extras();
    char *const path = formatted("%s/%s%s", home, with_stubs ? PLATFORM_FOLDER "/" : "", file_name);
    /* LD_PRELOAD has no way to quote a space, but the loader searches for a bare name, and passes
     * over files that are not for its machine. */
    const bool by_search = strpbrk(path, preloads.separators);
    if (by_search && with_stubs)
        search_first(stubs);
    if (by_search)
        search_first(home);
    append_preload(by_search ? file_name : path);
    sort_preloads();
}

const char *environment_add_preload(const char *file_name)
{
    char *const path = path_of_preload(file_name);
    if (!path)
        return formatted("%s is not installed", file_name);
    char *const problem = why_unloadable(path);
    *strrchr(path, '/') = '\0';
    if (!problem)
        add_preload_from(path, file_name);
    return problem;
}
