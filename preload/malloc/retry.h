/* Placement over jemalloc. Its blocks must be neither shifted nor padded: libraries that notice it
 * hand blocks from malloc straight to sdallocx or xallocx. But it starts each large block on a
 * random cache line, so one that lies badly can be swapped for another. */
#ifndef PRELOAD_MALLOC_RETRY_H
#define PRELOAD_MALLOC_RETRY_H

#include <stdbool.h>
#include <stddef.h>

void *retry_alloc(size_t size, bool zeroed);
void *retry_realloc(void *block, size_t size);

#endif
