/* Where our own files are, in the build tree and in a prefix that may have been moved. These make
 * only system calls that the loader has made, where there is a /proc. */
#ifndef CLI_HOST_PATHS_H
#define CLI_HOST_PATHS_H

/* This command's executable, absolute. A failure ends the command. */
char *path_of_self(void);

/* A preload such as "libsmartcopy-memcpy.so", absolute; NULL when it is nowhere. */
char *path_of_preload(const char *file_name);

/* Where the directory `to` is, if `from` has moved to `home` and taken it along. All three are
 * absolute, and `home` has no link, "." or ".." in it. */
char *path_moved(const char *to, const char *from, const char *home);

#endif
