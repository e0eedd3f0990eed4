/* Edits LD_PRELOAD and GLIBC_TUNABLES for the programs that we start, keeping what they hold. */
#ifndef CLI_RUN_ENVIRONMENT_H
#define CLI_RUN_ENVIRONMENT_H

/* Puts our preload `file_name` first in LD_PRELOAD, in place of any other copy of it. A directory
 * with a space in its name goes into LD_LIBRARY_PATH instead. Returns NULL, or the reason why the
 * preload cannot be used, for the caller to free. */
char *environment_add_preload(const char *file_name);
void environment_remove_preload(const char *file_name);

/* `setting` is KEY=VALUE. Returns NULL, or the different setting of KEY that is there already and
 * stays, for the caller to free. */
char *environment_add_tunable(const char *setting);
void environment_remove_tunable(const char *setting);

#endif
