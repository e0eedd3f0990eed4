/* Where a buffer must start. read and write copy between it and the page cache with `rep movsb`,
 * which collapses on Zen 2 to 4 when the destination lies just past the source's page offset. */
#ifndef IO_PLACE_H
#define IO_PLACE_H

#include "cpudetect/cliff.h"

/* The clearance holds on both sides, since a write copies the other way. It is twice the distance
 * that the copy kernels avoid. */
enum { IO_ALIGN = 64, IO_CLEARANCE = 2 * (CLIFF_GUARD_DISTANCE + 1) };

static inline bool io_is_clear(uintptr_t address, uint64_t file_offset)
{
    return (address - file_offset - IO_CLEARANCE) % PAGE_BYTES <= PAGE_BYTES - 2 * IO_CLEARANCE;
}

/* The bytes from `address` up to the first aligned place that is clear. */
static inline size_t io_padding(uintptr_t address, uint64_t file_offset)
{
    const size_t aligned = padding_to(address, IO_ALIGN);
    if (io_is_clear(address + aligned, file_offset))
        return aligned;
    const size_t clear =
        aligned +
        padding_to((uintptr_t)(address + aligned - file_offset - IO_CLEARANCE), PAGE_BYTES);
    return clear + padding_to(address + clear, IO_ALIGN);
}

#endif
