/* A checker is a sanitizer's runtime, or anything else that stands in for both libc's allocator and
 * its copies. It cannot see into a kernel, so the drop-in leaves every call to it. */
#ifndef DROPIN_CHECKER_H
#define DROPIN_CHECKER_H

#pragma GCC visibility push(hidden)

/* The checker's routines, for linked.S. All are NULL if the process has none. */
extern const void *smartcopy_checker_memcpy, *smartcopy_checker_memmove, *smartcopy_checker_memset;

/* The drop-in's constructor. */
void smartcopy_checker_find(void);

#pragma GCC visibility pop

#endif
