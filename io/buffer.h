#ifndef IO_BUFFER_H
#define IO_BUFFER_H

#include <stddef.h>
#include <stdint.h>

/* Gives a buffer from smartcopy_io_alloc a new `size`, keeping its first `used` bytes. On failure
 * the buffer stays as it was. */
void *smartcopy_io_resize(void *buffer, size_t used, size_t size, uint64_t file_offset);

/* Has ASan and memcheck report any access to these bytes, which follow a buffer in its block. */
void smartcopy_io_poison(const char *from, const char *to);

#endif
