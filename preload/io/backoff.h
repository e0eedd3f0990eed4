/* Steering a read costs a system call or two, which pay only if much data arrives. So after a few
 * tries in vain on a descriptor, we leave its next reads of that size alone.
 *
 * This is only a hint: threads may race on it, and a descriptor may be closed and its number used
 * again. The worst that comes of it is a read at its usual speed. */
#ifndef PRELOAD_IO_BACKOFF_H
#define PRELOAD_IO_BACKOFF_H

#include <stdbool.h>
#include <sys/types.h>

enum attempt {
    ATTEMPT_SKIPPED,  /* backoff_skips said so */
    ATTEMPT_DECLINED, /* we looked at the descriptor, and passed the call on */
    ATTEMPT_STEERED,
};

bool backoff_skips(int fd, size_t size);

/* Takes the result of the read, and returns it. */
ssize_t backoff_record(int fd, size_t size, enum attempt attempt, ssize_t result);

#endif
