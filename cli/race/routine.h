/* What can be timed: copies, fills, and routines that bring their own loop. */
#ifndef CLI_RACE_ROUTINE_H
#define CLI_RACE_ROUTINE_H

#include "ifunc/arch.h"

#include <smartcopy.h>

enum operation { OPERATION_COPY, OPERATION_FILL };

static inline const char *operation_name(enum operation operation)
{
    return operation == OPERATION_FILL ? "memset" : "memcpy";
}

/* Does a job of race.h that many times. */
struct job;
typedef void loop_fn(const struct job *job, size_t repeats);

struct routine {
    const char *name; /* a peer's is outside text */
    enum operation operation;
    union {
        smartcopy_copy_fn *copy;
        fill_fn *fill;
    };
    const struct plan *plan; /* if set, our own code runs by this plan, in place of the function */
    loop_fn *run;            /* if set, its own loop */
};

/* Loads LIB.so:SYMBOL and checks its bytes on buffers that do not overlap. The name points into
 * `spec`, past the library's directory. Any failure ends the command. */
struct routine routine_peer(const char *spec, enum operation operation);

/* Case does not matter in a typed name, nor does the difference between "_", "-" and " ". */
bool routine_is_called(const char *typed, const char *name);

/* "smartcopy"; "libc", as programs get it, so that a preload counts; a kernel that this CPU runs; a
 * peer; "stream" for copies; and on x86-64 "rep_movsb" or "rep_stosb". Anything else ends the
 * command. */
struct routine routine_named(const char *name, enum operation operation);

/* Ends the command unless the routine writes these bytes right. It overwrites both buffers. */
void routine_verify(struct routine routine, char *dst, char *src, size_t size);

#endif
