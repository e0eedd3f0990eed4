/* read, pread and recv that keep Linux's copy out of the window, where that is safe and pays. */
#ifndef PRELOAD_IO_STEER_H
#define PRELOAD_IO_STEER_H

#include "cpudetect/cliff.h"
#include "preload/io/aside.h"

#include <sys/types.h>

/* Measured on Zen 3: a full read of this size gains twice, with the system calls that we add. */
enum { STEER_MIN = 16 << 10 };

/* The functions below are only for calls of which this is true. */
EARLY static inline bool may_steer(const void *buffer, size_t size, off_t offset)
{
    /* Not through cliff.h's functions, which are not EARLY and so would not be inlined. */
    const size_t distance = ((uintptr_t)buffer - (uintptr_t)offset) % PAGE_BYTES;
    return __builtin_expect((ssize_t)size >= STEER_MIN && CLIFF_MIN_DISTANCE <= distance &&
                                distance <= CLIFF_MAX_DISTANCE && !stands_aside(),
                            0);
}

ssize_t steer_read(int fd, void *buffer, size_t size);
ssize_t steer_pread(int fd, void *buffer, size_t size, off_t offset);
ssize_t steer_recv(int fd, void *buffer, size_t size, int flags);

#endif
