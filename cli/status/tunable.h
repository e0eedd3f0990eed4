/* The value of a glibc tunable in a running process, from the table that its loader filled in at
 * the start. The environment would not do: a program may overwrite it, and glibc may ignore it. */
#ifndef CLI_STATUS_TUNABLE_H
#define CLI_STATUS_TUNABLE_H

#include "cli/status/objects.h"

struct live_tunable {
    enum { LIVE_UNKNOWN, LIVE_ABSENT, LIVE_FOUND } state; /* absent: the loader has no such name */
    uint64_t value; /* 0 where an older glibc has left it to its default */
};

/* For a tunable that is a size with no useful upper limit. */
struct live_tunable tunable_read(const struct objects *objects, const char *name);

#endif
