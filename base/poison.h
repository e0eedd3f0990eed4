/* Tells valgrind's memcheck and AddressSanitizer which bytes a program may use. Both are found at
 * run time, so one build of the library serves all programs. */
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

/* Whether memcheck or ASan runs. Only then may the next two be called. */
bool smartcopy_poison_enabled(void);

/* ASan keeps poison past munmap, so take it off before memory is unmapped or remapped. */
void smartcopy_poison_set(uintptr_t from, uintptr_t to, enum access access);

/* Has ASan check a copy or a fill (src NULL): unlike memcheck, it cannot see into a kernel. */
void smartcopy_poison_check(void *dst, const void *src, size_t size);

#endif
