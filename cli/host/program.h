/* The executable that a command would really run, and what stands between it and a fix. */
#ifndef CLI_HOST_PROGRAM_H
#define CLI_HOST_PROGRAM_H

#include "cli/host/image.h"

struct program {
    const char *path; /* for a script, that of its interpreter */
    bool is_script;
    struct image image;
    struct glibc glibc;    /* all zero if it has none */
    const char *privilege; /* "setuid", "setgid", "file capabilities" or NULL */
    bool is_secure; /* the privilege takes effect for this user, so our variables are ignored */
};

/* A glance makes only system calls that the loader makes. It can miss `glibc` and `privilege`. */
enum depth { DEPTH_GLANCE, DEPTH_FULL };

/* Finds *argv as execvp would, and follows #! lines, or glibc's loader to the program that it is
 * given. False, with errno, if it could not be run. */
bool program_inspect(struct program *program, char *const *argv, enum depth depth);

/* Each of these completes "PATH ...", and is NULL when there is no such obstacle. */

/* Why a preload must be kept from it: its loader is not glibc's, and might complain. */
const char *program_rejects_preloads(const struct program *program);

/* Why a preload would not, or might not, be loaded. This includes the reasons above. */
const char *program_ignores_preloads(const struct program *program);

/* Why no variable at all would have one. */
const char *program_ignores_variables(const struct program *program);

#endif
