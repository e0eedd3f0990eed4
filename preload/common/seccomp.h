/* Notices that the program is about to install a seccomp filter. To ask Linux afterwards could be a
 * call that the filter forbids, so seccomp.c stands in for the two functions that install one,
 * and watches dlopen for ways round them. */
#ifndef PRELOAD_COMMON_SECCOMP_H
#define PRELOAD_COMMON_SECCOMP_H

#include <stdbool.h>

/* A preload that links seccomp.c defines this, as EARLY code. Once it has returned, the preload
 * must add no system call in this thread, or in any. */
void before_filter(bool in_all_threads);

#endif
