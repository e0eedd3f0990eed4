/* Tells valgrind's memcheck, AddressSanitizer and MemorySanitizer which bytes a program may use.
 * They are found at run time, so one build of the library serves all programs. */
#ifndef BASE_POISON_H
#define BASE_POISON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum access { ACCESS_NONE, ACCESS_UNDEFINED, ACCESS_DEFINED }; /* in memcheck's order */

/* ASan can open only the first bytes of an aligned group of this many. */
enum { POISON_GRAIN = 8 };

/* Whether valgrind runs, or a sanitizer that replaces malloc. Such a tool cannot follow memory that
 * is reused without passing through free, or that is remapped. */
bool smartcopy_heap_checked(void);

/* Whether memcheck, ASan or MSan runs. Only then may the next be called. */
bool smartcopy_poison_enabled(void);

/* ASan keeps poison past munmap, so take it off before memory is unmapped or remapped. MSan knows
 * only whether bytes are defined. */
void smartcopy_poison_set(uintptr_t from, uintptr_t to, enum access access);

/* For just before a call into the program. MSan passes the state of arguments beside them, and
 * would otherwise take that of some earlier call. */
void smartcopy_poison_clear_arguments(void);

/* smartcopy_memmove and smartcopy_memset; but libc's under a sanitizer, which sees only those. */
void *smartcopy_checked_copy(void *dst, const void *src, size_t size);
void *smartcopy_checked_fill(void *dst, int byte, size_t size);

#endif
