/* What a descriptor reads from, as far as steering cares. */
#ifndef PRELOAD_IO_SOURCE_H
#define PRELOAD_IO_SOURCE_H

#include <sys/types.h>

struct source {
    enum { SOURCE_OTHER, SOURCE_FILE, SOURCE_PIPE_OR_SOCKET } kind;
    off_t size; /* of a file */
};

/* Leaves errno alone. */
struct source source_of(int fd);

#endif
