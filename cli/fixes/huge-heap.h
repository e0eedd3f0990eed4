/* What `smartcopy run --huge-heap` asks of glibc's malloc. */
#ifndef CLI_FIXES_HUGE_HEAP_H
#define CLI_FIXES_HUGE_HEAP_H

#include "cli/host/glibc.h"

/* The first is what makes the fix: a glibc without it gets no huge pages. */
static const struct glibc_setting huge_heap_settings[] = {
    {"glibc.malloc.hugetlb", 1, NULL},
    /* Under a huge page. With more, each thread's heap would start as one, however little it holds.
     */
    {"glibc.malloc.top_pad", MIB, "MALLOC_TOP_PAD_"},
    /* As high as glibc's own would climb. With less, blocks that it would reuse are mapped afresh.
     */
    {"glibc.malloc.mmap_threshold", 32 * MIB, "MALLOC_MMAP_THRESHOLD_"},
    /* Seldom reached, and within what a 32-bit child can hold. */
    {"glibc.malloc.trim_threshold", GIB, "MALLOC_TRIM_THRESHOLD_"},
    {NULL, 0, NULL},
};

#endif
