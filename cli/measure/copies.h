/* Copies, and reads of a cached file, as jobs for the timing core. */
#ifndef CLI_COMMON_COPIES_H
#define CLI_COMMON_COPIES_H

#include "ifunc/plan.h"

#include <smartcopy.h>

struct copy_call {
    size_t size, src, dst; /* the last two count from the job's buffers */
};

/* One repeat makes each of the calls, through `copy` or, when that is NULL, by `plan`. */
struct copy_job {
    smartcopy_copy_fn *copy;
    const struct plan *plan;
    char *dst;
    const char *src;
    const struct copy_call *calls;
    size_t count;
};

void run_copies(void *copy_job, size_t repeats);

/* One repeat reads the first `size` bytes of the file. A failure ends the command. */
struct read_job {
    int fd;
    char *buffer;
    size_t size;
};

void run_reads(void *read_job, size_t repeats);

/* A nameless file of `size` bytes in memory, to read as from the page cache. Closed on exec. */
int cached_file(size_t size);

#endif
