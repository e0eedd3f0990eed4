/* From samples to slow windows and a verdict. Pure functions. */
#ifndef CLI_CHECK_ANALYSIS_H
#define CLI_CHECK_ANALYSIS_H

#include "cli/measure/grade.h"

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

/* All that one run learnt. */
struct survey {
    struct cpu cpu;
    unsigned malloc_offset; /* where in its page a large block from malloc starts */
    double malloc_slowdown; /* of a read() there, over one into a well placed buffer */
    size_t count;
    const struct findings *findings;
};

/* NULL when no routine had that role. */
const struct findings *survey_find(const struct survey *survey, enum role role);

enum verdict { VERDICT_CLEAR, VERDICT_NOISY, VERDICT_CLIFF };

/* Would programs hit a cliff: through this routine; through any? Programs do not run `rep movsb` or
 * smartcopy unless they ask to, so those two are always clear. */
enum verdict routine_verdict(const struct survey *survey, const struct findings *findings);
enum verdict survey_verdict(const struct survey *survey);

/* How the sweep of `rep movsb` compares with what the CPU table says of this CPU. */
enum agreement {
    TABLE_UNTESTED,
    TABLE_AGREES,
    TABLE_MISSES_CLIFF,  /* it lists none, and there is one */
    TABLE_MISSES_WINDOW, /* it lists one, but not at these distances */
    TABLE_CLIFF_UNSEEN   /* it lists one, and there is none */
};

enum agreement table_agreement(const struct survey *survey);

#endif
