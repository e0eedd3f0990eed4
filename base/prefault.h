/* Has Linux supply memory that is about to be overwritten in a few large steps, not by one fault
 * for each page. */
#ifndef BASE_PREFAULT_H
#define BASE_PREFAULT_H

#include "base/bytes.h"

#include <stdbool.h>

/* Linux's number for MADV_POPULATE_WRITE, which headers before 5.14 lack. */
enum { POPULATE_WRITE = 23 };

/* From this size, looking for absent pages adds at most 4% to a warm copy. Measured on Zen 3. */
#define PREFAULT_SUGGESTED_MIN MIB

/* Takes any range, mapped or not, and never touches it. It runs inside memcpy and memset of any
 * process, so it keeps no state and, on x86-64, uses nothing of libc's, not even errno. Its only
 * system calls are mincore and madvise. It passes over each 2 MiB whose middle page is present,
 * so that warm memory pays little. True if it supplied pages in the last 2 MiB. */
__attribute__((visibility("hidden"))) bool smartcopy_pages_prefault(void *dst, size_t n);

/* The same for memory that is known to be fresh in part: it looks at every page. */
__attribute__((visibility("hidden"))) void smartcopy_pages_prefault_all(void *dst, size_t n);

/* Whether Linux can prefault at all. */
__attribute__((visibility("hidden"))) bool smartcopy_pages_prefault_pays(void);

#endif
