/* Which descriptors can be steered: those for which one readv is exactly one read. */
#ifndef PRELOAD_IO_FILE_H
#define PRELOAD_IO_FILE_H

#include <sys/types.h>

/* The size of a regular file on a local file system, if it is read through the page cache. For all
 * else, 0. Leaves errno alone. */
off_t steerable_size(int fd);

#endif
