/* Edits the lists in our environment, for the programs that we start, and keeps what they hold. */
#ifndef CLI_LAUNCH_ENVIRONMENT_H
#define CLI_LAUNCH_ENVIRONMENT_H

#include <stdbool.h>

/* A variable that holds a list, and the characters that its reader splits it at. */
struct list {
    const char *variable, *separators;
    bool by_file_name; /* an item is known by its last part, whatever its directory */
};

extern const struct list preloads, library_path, glibc_tunables, our_tunables;

const char *environment_value(const struct list *list); /* "" when it is not set */
bool environment_has(const struct list *list, const char *item);
void environment_prepend(const struct list *list, const char *item);
void environment_remove(const struct list *list, const char *item);

/* The last KEY=VALUE with this key, which is the one obeyed, for the caller to free; or NULL. */
char *environment_last_setting(const struct list *list, const char *key);

/* Whether an item has a second '=', or the last has none. */
bool environment_has_malformed_setting(const struct list *list);

/* Puts our preload `file_name` first in LD_PRELOAD, in place of any other copy of it. A directory
 * with a space in its name goes into LD_LIBRARY_PATH instead. Returns NULL, or the reason why the
 * preload cannot be used, for the caller to free. */
char *environment_add_preload(const char *file_name);

#endif
