/* Which fixes to apply, and what becomes of each. */
#ifndef CLI_RUN_FIXES_H
#define CLI_RUN_FIXES_H

#include "cli/launch/program.h"
#include "cpudetect/cliff.h"

enum fix { FIX_MEMCPY, FIX_MALLOC, FIX_TUNABLE, FIX_COUNT };
enum choice { CHOICE_AUTOMATIC, CHOICE_ON, CHOICE_OFF };

struct request {
    enum choice choices[FIX_COUNT];
    bool only_if_affected;
};

static inline bool request_is_idle(const struct request *request, const struct cpu *cpu)
{
    return request->only_if_affected && !cpu_has_cliff(cpu);
}

struct outcome {
    bool wanted;
    const char *reason; /* why it is wanted, or why not */
    char *obstacle;     /* why a wanted fix misses; NULL if it does not */
};

const char *fix_key(enum fix fix);   /* "memcpy", as in the flags */
const char *fix_title(enum fix fix); /* "memcpy preload" */

/* Decides on a fix and edits our environment to match. `program` may be NULL. The caller frees the
 * obstacle. */
struct outcome fix_apply(enum fix fix, const struct request *request, const struct cpu *cpu,
                         const struct program *program);

#endif
