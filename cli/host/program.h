/* The executable that a command would really run, and what stands between it and a fix. */
#ifndef CLI_HOST_PROGRAM_H
#define CLI_HOST_PROGRAM_H

#include "cli/host/glibc.h"
#include "cli/host/image.h"

enum privilege { PRIVILEGE_NONE, PRIVILEGE_SETUID, PRIVILEGE_SETGID, PRIVILEGE_CAPABILITIES };

struct program {
    char *path; /* for a script, that of its interpreter */
    bool is_script;
    struct image image;
    struct glibc glibc; /* all zero if it has none */
    enum privilege privilege;
    bool is_secure; /* the privilege takes effect for this user, so our variables are ignored */
};

/* Finds `command` as execvp would, and follows #! lines. False, with errno, if it could not be run.
 * Otherwise the caller frees program->path. */
bool program_inspect(struct program *program, const char *command);

/* The same for a whole command line, which may be glibc's loader with a program to run. */
bool program_inspect_line(struct program *program, char *const *argv);

/* Each of these completes "PATH ...", and is NULL when there is no such obstacle. */

/* Why a preload must be kept from it: its loader is not glibc's, and might complain. */
const char *program_rejects_preloads(const struct program *program);

/* Why a preload would not, or might not, be loaded. This includes the reasons above. */
const char *program_ignores_preloads(const struct program *program);

/* Why no variable at all would have one. */
const char *program_ignores_variables(const struct program *program);

#endif
