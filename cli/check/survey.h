/* The windows of each routine, and the verdict that follows from them. */
#ifndef CLI_CHECK_SURVEY_H
#define CLI_CHECK_SURVEY_H

#include "cli/sweep/sweep.h"

/* All that one run learnt. */
struct survey {
    struct cpu cpu;
    unsigned malloc_offset; /* where in its page a large block from malloc starts */
    double malloc_slowdown; /* of a read() there, over one into a well placed buffer */
    size_t count;
    struct sweep *sweeps;
};

/* Takes under 10 seconds. The caller frees the sweeps. */
struct survey survey_take(const struct routine *peers, size_t peer_count);

/* NULL when no routine had that role. */
const struct sweep *survey_find(const struct survey *survey, enum role role);

/* Whether a large block from malloc starts in a window that slows even the longest read timed.
 * Such a block is filled by long reads, and the io preload leaves short ones alone. */
bool malloc_is_on_cliff(const struct survey *survey, const struct sweep *reads);

enum verdict { VERDICT_CLEAR, VERDICT_NOISY, VERDICT_CLIFF };

/* Would programs hit a cliff: through this routine; through any? Programs do not run `rep movsb` or
 * smartcopy unless they ask to, so those two are always clear. */
enum verdict routine_verdict(const struct survey *survey, const struct sweep *sweep);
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
