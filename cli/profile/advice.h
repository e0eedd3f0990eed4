/* Where a run's CPU time went, and which fix would gain most on this machine. The times are counts
 * multiplied by what each thing costs, so a busy machine gives the same answer. */
#ifndef CLI_PROFILE_ADVICE_H
#define CLI_PROFILE_ADVICE_H

#include "cli/host/process.h"
#include "preload/profile/tally.h"

struct machine {
    double fault_seconds;      /* to supply a small page, and take it back */
    double cliff_byte_seconds; /* 0 without the cliff */
    /* Whether each copies by `rep movsb`. */
    bool libc_is_exposed, linux_is_exposed;
    /* What `smartcopy run` would turn on: the first by itself, the others when asked. */
    bool cures[CURE_COUNT], has_huge_heap, has_prefault;
};

/* The last distance at which this CPU's `rep movsb` collapses, or 0 if it does at none. */
size_t machine_cliff_end(void);

/* Changes our environment as `run` would, so call it after the program. */
struct machine machine_measure(void);

enum remedy { REMEDY_RUN, REMEDY_HUGE_HEAP, REMEDY_PREFAULT };

struct advice {
    double cpu_seconds; /* less the profiler's own */
    /* Of that time. */
    double fault_share, heap_share; /* all faults, and those that malloc's settings reach */
    double copy_share;
    double cliff_share, incurable_share; /* all of the cliff, and what no preload avoids */

    enum remedy best;
    double speedup; /* expected of that */
    bool is_worthwhile, heap_is_sparse;
    const char *against_prefault; /* NULL when it is the advice */
};

/* `counts` has the total of copies filled in. */
struct advice advise(const struct counts *counts, struct usage usage,
                     const struct machine *machine);

#endif
