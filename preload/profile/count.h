/* Adds to the tally. Safe in every state that preload/common/next.h names, and leaves errno
 * alone. */
#ifndef PRELOAD_PROFILE_COUNT_H
#define PRELOAD_PROFILE_COUNT_H

#include "preload/profile/tally.h"

#include <sys/types.h>
#include <sys/uio.h>

#define ADD(counter, value) __atomic_fetch_add(&(counter), value, __ATOMIC_RELAXED)

/* In a stand-in, or in what is always inlined into one: the program's call. */
#define CALLER ((uintptr_t)__builtin_return_address(0))

/* As preadv2 spells it. */
enum { AT_FILE_POSITION = -1 };

/* A read or write that Linux has finished. */
struct transfer {
    enum kind kind;
    int fd;
    const struct iovec *pieces;
    int piece_count;
    size_t size;  /* that was moved: the pieces may hold more */
    off_t offset; /* where it began, or AT_FILE_POSITION... */
    off_t lag;    /* ...in which case it ended this far before the position that fd has now */
    uintptr_t caller;
};

void count_copy(uintptr_t dst, uintptr_t src, size_t size, uintptr_t caller);
void count_transfer(const struct transfer *transfer);

/* These take what a call returned, count it unless it moved nothing, and return it. */
ssize_t count_plain(enum kind kind, int fd, const void *buffer, off_t offset, ssize_t result,
                    uintptr_t caller);
ssize_t count_socket_call(enum kind kind, ssize_t result);

#endif
