/* What `smartcopy run --huge-heap` asks of glibc's malloc. */
#ifndef CLI_FIXES_HUGE_HEAP_H
#define CLI_FIXES_HUGE_HEAP_H

#include "cli/host/glibc.h"

/* The first is what makes the fix: a glibc without it gets no huge pages. */
static const struct glibc_setting huge_heap_settings[] = {
    {"glibc.malloc.hugetlb", 1, NULL},
    {"glibc.malloc.top_pad", 64 * MIB, "MALLOC_TOP_PAD_"},
    {"glibc.malloc.mmap_threshold", 32 * MIB, "MALLOC_MMAP_THRESHOLD_"},
    {"glibc.malloc.trim_threshold", 4ULL << 30, "MALLOC_TRIM_THRESHOLD_"},
    {NULL, 0, NULL},
};

#endif
