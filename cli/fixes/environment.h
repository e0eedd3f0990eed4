/* Edits the lists in our environment, for the programs that we start, and keeps what they hold. */
#ifndef CLI_FIXES_ENVIRONMENT_H
#define CLI_FIXES_ENVIRONMENT_H

#include <stdbool.h>

/* A variable that holds a list, and the characters that its reader splits it at. */
struct list {
    const char *variable, *separators;
    bool by_file_name; /* an item is known by its last part, and not by what precedes its '=' */
};

extern const struct list preloads, library_path, glibc_tunables, our_tunables;

const char *environment_value(const struct list *list); /* "" when it is not set */
bool environment_has(const struct list *list, const char *item);
void environment_prepend(const struct list *list, const char *item);
void environment_remove(const struct list *list, const char *item);

/* The last item known by `key`, which is the one obeyed; or NULL. */
const char *environment_find(const struct list *list, const char *key);

/* Whether an item has a second '=', or the last has none. */
bool environment_has_malformed_setting(const struct list *list);

/* glibc's loader replaces this in a path: see preload/platforms/local.mk. */
#define PLATFORM_FOLDER "$PLATFORM"

/* Puts our preload `file_name` in LD_PRELOAD, behind the user's own and in place of any other copy
 * of it. Returns NULL, or the reason why the preload cannot be used. */
const char *environment_add_preload(const char *file_name);

#endif
