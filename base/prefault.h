/* Has Linux supply memory that is about to be overwritten in a few large steps, not by one fault
 * for each page. docs/prefault.md has the contract. */
#ifndef BASE_PREFAULT_H
#define BASE_PREFAULT_H

#include "base/bytes.h"

#include <stdbool.h>

/* From this size, looking for absent pages adds little to a warm copy or read. Measured on Zen 3.
 */
#define PREFAULT_SUGGESTED_MIN MIB

/* Takes any range, mapped or not, and never touches it. It runs inside memcpy and memset of any
 * process, so it keeps no state and, on x86-64, uses nothing of libc's, not even errno. Returns
 * whether any page was absent. */
__attribute__((visibility("hidden"))) bool smartcopy_pages_prefault(void *dst, size_t n);

#ifdef __x86_64__
/* The same for a caller that is itself about to write the range, and so may fault in it. This one
 * first rewrites a few of its words, and makes no system call if that was quick. */
__attribute__((visibility("hidden"))) void smartcopy_pages_prefault_if_slow(void *dst, size_t n);
#endif

/* Whether prefaulting would bring this process huge pages that it does not get otherwise. */
__attribute__((visibility("hidden"))) bool smartcopy_pages_prefault_pays(void);

#endif
