/* The copy routines that can be timed. */
#ifndef CLI_MEASURE_ROUTINE_H
#define CLI_MEASURE_ROUTINE_H

#include <smartcopy.h>
#include <stdbool.h>

struct routine {
    const char *name; /* a peer's is outside text */
    smartcopy_copy_fn *copy;
};

struct routine routine_smartcopy(void);
struct routine routine_libc(void);      /* memcpy as programs get it, so a preload counts */
struct routine routine_rep_movsb(void); /* `copy` is NULL off x86-64 */

/* Loads LIB.so:SYMBOL and checks its bytes on copies that do not overlap. The name points into
 * `spec`, past the library's directory. Any failure ends the command. */
struct routine routine_peer(const char *spec);

/* Case does not matter in a typed name, nor does the difference between "_", "-" and " ". */
bool routine_is_called(const char *typed, const char *name);

/* "smartcopy", "libc", "rep_movsb", "stream", a kernel that this CPU runs, or a peer. Anything else
 * ends the command. */
struct routine routine_named(const char *name);

/* Ends the command unless the routine copies these bytes right. It overwrites both buffers. */
void routine_verify(struct routine routine, char *dst, char *src, size_t size);

#endif
