/* What copies, reads and writes count alike. */
#include "base/prefault.h"
#include "preload/profile/profiler.h"

#include <sys/resource.h>

EARLY void count_cliff(struct counts *counts, enum cure cure, size_t distance, size_t size)
{
    if (distance <= process.tally->cliff_end)
        ADD(counts->cliff_bytes[cure], size);
}

EARLY void count_in_window(struct counts *counts, enum kind kind, size_t size, uintptr_t caller)
{
    add_call(&counts->in_window[kind], size);
    struct site *const site = site_of(kind, caller);
    if (site)
        add_call(&site->in_window, size);
}

EARLY long faults_before(size_t size)
{
    struct rusage usage;
    usage.ru_minflt = 0;
    if (size >= FRESH_MIN_CALL && own_counts())
        raw_syscall(SYS_getrusage, RUSAGE_THREAD, (long)&usage, 0, 0, 0, 0);
    return usage.ru_minflt;
}

EARLY void count_fresh(enum writer writer, long faults, size_t written)
{
    const long met = faults_before(written) - faults;
    struct counts *const counts = met > 0 ? own_counts() : NULL;
    if (!counts)
        return;
    const size_t bytes = smaller((size_t)met * PAGE_BYTES, written);
    ADD(counts->fresh_bytes[writer], bytes);
    if (written >= PREFAULT_SUGGESTED_MIN)
        ADD(counts->prefault_bytes, bytes);
}
