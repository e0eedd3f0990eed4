/* One read whose data lands a little below its place, out of the window, and is then moved up.
 *
 *     the data   | head | spare |            rest            |
 *     lands in   | head |            rest            |           and on the stack: | spare |
 *
 * It stays one system call, holds nothing that a cancelled thread could leak, and writes no byte
 * past the count. */
#ifndef PRELOAD_IO_DETOUR_H
#define PRELOAD_IO_DETOUR_H

#include "cpudetect/cliff.h"

#include <string.h>
#include <sys/uio.h>

enum {
    /* The head goes straight to the buffer, so that Linux refuses a bad one before it consumes
     * anything. It is no whole sector, so that O_DIRECT refuses the call outright. */
    DETOUR_HEAD = LINE_BYTES,
    /* The rest lands this far below the source's page offset. */
    DETOUR_CLEARANCE = CLIFF_GUARD_DISTANCE + 1,
    DETOUR_PIECES = 3,
};

struct detour {
    struct iovec pieces[DETOUR_PIECES];
    char spare[DETOUR_CLEARANCE + CLIFF_MAX_DISTANCE];
};

/* For a buffer of a page or more, at a `distance` within the window. */
static inline void detour_plan(struct detour *detour, void *buffer, size_t size, size_t distance)
{
    const size_t shift = DETOUR_CLEARANCE + distance;
    detour->pieces[0] = (struct iovec){buffer, DETOUR_HEAD};
    detour->pieces[1] = (struct iovec){detour->spare, shift};
    detour->pieces[2] = (struct iovec){(char *)buffer + DETOUR_HEAD, size - DETOUR_HEAD - shift};
}

/* Takes the result of the read, and returns it. */
static inline ssize_t detour_finish(const struct detour *detour, ssize_t result)
{
    if (result <= DETOUR_HEAD)
        return result;
    char *const rest = detour->pieces[2].iov_base;
    const size_t past_head = (size_t)result - DETOUR_HEAD;
    const size_t in_spare = smaller(past_head, detour->pieces[1].iov_len);
    memmove(rest + in_spare, rest, past_head - in_spare);
    memmove(rest, detour->spare, in_spare);
    return result;
}

#endif
