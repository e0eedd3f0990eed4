/* What the processes under this one have used, by Linux's account. */
#ifndef CLI_PROFILE_USAGE_H
#define CLI_PROFILE_USAGE_H

#include <stdbool.h>
#include <stdint.h>

struct usage {
    double cpu_seconds;
    uint64_t faults;
    uint64_t io_bytes; /* read and written; 0 where Linux does not tell */
};

/* Of those that have ended, and with `living` of the others too. */
struct usage usage_so_far(bool living);

#endif
