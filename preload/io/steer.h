/* A read that keeps Linux's copy out of the cliff's window, and is otherwise the bare call. */
#ifndef PRELOAD_IO_STEER_H
#define PRELOAD_IO_STEER_H

#include "cpudetect/cliff.h"
#include "preload/io/aside.h"

#include <sys/types.h>

/* Measured on Zen 3: half of this still gains in every case, and a quarter barely. The margin is
 * for machines whose system calls cost more. */
enum { STEER_MIN = 64 << 10 };

/* In place of an offset: wherever the descriptor stands. */
enum { CURRENT_OFFSET = -1 };

/* By the arguments alone. Not through cliff.h's functions, which are not EARLY. */
EARLY static inline bool may_steer(const void *buffer, size_t size, off_t offset)
{
    const size_t distance = ((uintptr_t)buffer - (uintptr_t)offset) % PAGE_BYTES;
    return __builtin_expect((ssize_t)size >= STEER_MIN && offset >= 0 &&
                                CLIFF_MIN_DISTANCE <= distance && distance <= CLIFF_MAX_DISTANCE &&
                                !stands_aside(),
                            0);
}

/* pread, or read for CURRENT_OFFSET. Only for a call of which may_steer is true. */
ssize_t steer_read(int fd, void *buffer, size_t size, off_t offset);

#endif
