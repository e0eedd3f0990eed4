/* Where our own files are, in the build tree and in a prefix that may have been moved. The caller
 * frees what these return. */
#ifndef CLI_HOST_PATHS_H
#define CLI_HOST_PATHS_H

/* This command's executable, absolute. A failure ends the command. */
char *path_of_self(void);

/* A preload such as "libsmartcopy-memcpy.so", absolute; NULL when it is nowhere. */
char *path_of_preload(const char *file_name);

/* The way from one absolute directory to another, by their names alone: "../lib/smartcopy/". */
char *path_between(const char *from, const char *to);

#endif
