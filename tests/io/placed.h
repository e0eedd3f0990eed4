#ifndef TESTS_IO_PLACED_H
#define TESTS_IO_PLACED_H

#include "base/poison.h"
#include "tests/base/memory.h"
#include "tests/unit.h"

#include <fcntl.h>
#include <smartcopy/io.h>

static inline void need_plain_malloc(void)
{
    if (smartcopy_heap_checked())
        SKIP("a tool has replaced malloc");
}

static inline bool is_placed(const void *buffer, uint64_t file_offset)
{
    const uint64_t distance = ((uintptr_t)buffer - file_offset) % 4096;
    return buffer && (uintptr_t)buffer % 64 == 0 && distance >= 256 && distance <= 4096 - 256;
}

#endif
