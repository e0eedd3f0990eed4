/* Counts what a call writes into fresh memory: pages that Linux has yet to supply. Safe in every
 * state that preload/common/next.h names, and leaves errno alone. */
#ifndef PRELOAD_PROFILE_FRESH_H
#define PRELOAD_PROFILE_FRESH_H

#include "preload/profile/tally.h"

#include <sys/types.h>

/* Taken before the call. */
struct fresh {
    size_t bytes; /* of the destination, in absent pages */
    long faults;  /* of this thread so far */
};

struct fresh fresh_before(void *dst, size_t size);

/* Looks only as far as a regular file goes from `offset`, which may be AT_FILE_POSITION. */
struct fresh fresh_before_read(int fd, void *dst, size_t size, off_t offset);

void count_fresh(enum writer writer, struct fresh before, size_t written);

#endif
