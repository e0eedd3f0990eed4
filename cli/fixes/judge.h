/* Whether a fix does its work in a program. `run` foresees the evidence from the program's file
 * and the environment, and `status` finds it in a process; both are judged here. */
#ifndef CLI_FIXES_JUDGE_H
#define CLI_FIXES_JUDGE_H

#include "cli/fixes/fix.h"
#include "cli/host/program.h"
#include "cli/util/message.h"

/* From best to worst, for one who expects the fix. */
enum state { STATE_ON, STATE_LINKED, STATE_UNNEEDED, STATE_UNKNOWN, STATE_OFF };

struct verdict {
    enum state state;
    const char *reason; /* outside text; empty when there is nothing to add */
};

#define VERDICT_ON ((struct verdict){STATE_ON, ""})
PRINTF_LIKE(2, 3) struct verdict verdict_of(enum state state, const char *format, ...);

struct evidence {
    const char *name; /* of the program, to start a sentence */
    struct image image;
    unsigned glibc_minor; /* 0 when not known */
    /* Whether each fix gets as far as the process: a preload is loaded, or a setting is obeyed. */
    struct verdict delivered[FIX_COUNT];
    struct verdict rivals[FIX_COUNT]; /* off where another library has the calls */
};

/* Call it for each library that comes before libc. It unmaps `file`. */
void evidence_add_library(struct evidence *evidence, const char *path, struct bytes file);

struct verdict judge(enum fix fix, const struct evidence *evidence);

/* `verdicts` holds what fix_apply said of each fix, and is corrected for `program`. */
void foresee(struct verdict verdicts[FIX_COUNT], const struct program *program);

#endif
