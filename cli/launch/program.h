/* The executable that a command would really run, and what stands between it and a fix. */
#ifndef CLI_RUN_PROGRAM_H
#define CLI_RUN_PROGRAM_H

#include "cli/host/image.h"

enum privilege { PRIVILEGE_NONE, PRIVILEGE_SETUID, PRIVILEGE_SETGID, PRIVILEGE_CAPABILITIES };

struct program {
    char *path; /* for a script, that of its interpreter */
    bool is_script;
    struct image image;
    enum privilege privilege;
    bool is_secure; /* the privilege takes effect for this user, so the loader ignores our variables
                     */
};

/* Finds `command` as execvp would, and follows #! lines. False, with errno, if it could not be run.
 * Otherwise the caller frees program->path. */
bool program_inspect(struct program *program, const char *command);

/* Each of these completes "PATH ...", and is NULL when there is no such obstacle. */

/* Why a preload must be kept from it: its loader would complain, or it would not start. */
const char *program_rejects_preloads(const struct program *program);

/* Why a preload would not, or might not, be loaded. This includes the reasons above. */
const char *program_ignores_preloads(const struct program *program);

const char *program_ignores_tunables(const struct program *program);

#endif
