/* From samples to slow windows. Pure functions. */
#ifndef CLI_SWEEP_WINDOWS_H
#define CLI_SWEEP_WINDOWS_H

#include "cli/sweep/grade.h"

/* Slow distances less than this far apart belong to one window. */
enum { WINDOW_GAP = 64, MAX_WINDOWS = DISTANCES / WINDOW_GAP };

struct window {
    struct span span;          /* on the cliff at one size or more */
    size_t size_min, size_max; /* the least and the greatest of those sizes */

    /* The rest describes the size at which the window is deepest, by medians. */
    size_t deepest_size;
    float depth;          /* times slower than usual */
    float slow_ns;        /* for one call */
    struct span shoulder; /* `span`, and the mildly slow distances that adjoin it */
    float shoulder_depth; /* of those; 0 when there are none */
};

struct findings {
    const struct sweep *sweep;
    struct graded_row rows[MAX_ROWS];
    bool noisy; /* a window may have been missed; those listed are real all the same */
    bool on_cliff[DISTANCES];
    size_t window_count;
    struct window windows[MAX_WINDOWS];
};

/* The findings keep the pointer to the sweep. */
void analyse_sweep(struct findings *findings, const struct sweep *sweep);

#endif
