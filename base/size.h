#ifndef BASE_SIZE_H
#define BASE_SIZE_H

#include <stdbool.h>
#include <stddef.h>

/* Reads 4096, 0x1000, 4k, 4 K, 4KB or 4KiB; likewise B, M, G and T, all powers of 1024. Case and
 * surrounding space do not matter. False, with *size untouched, for anything else or on overflow.
 */
bool smartcopy_size_parse(const char *text, size_t length, size_t *size);

#endif
