/* The samples: one routine's time at each size and each distance d = (dst - src) mod 4096. */
#ifndef CLI_SWEEP_SWEEP_H
#define CLI_SWEEP_SWEEP_H

#include "cli/race/routine.h"
#include "cpudetect/cliff.h"

enum { DISTANCES = PAGE_BYTES, MAX_ROWS = 8, MAX_COPY_SIZE = 1 << 20, MAX_READ_SIZE = 64 << 10 };

/* One size. Noise only ever adds time, so the best timing is the nearest to the truth. */
struct samples {
    size_t size;
    float best_ns[DISTANCES], last_ns[DISTANCES]; /* for one call; above 0 */
    uint8_t tries[DISTANCES];                     /* timings that the best is the best of */
};

static inline void samples_record(struct samples *row, unsigned distance, float ns)
{
    if (!row->tries[distance] || ns < row->best_ns[distance])
        row->best_ns[distance] = ns;
    row->last_ns[distance] = ns;
    row->tries[distance]++;
}

enum role { ROLE_REP_MOVSB, ROLE_LIBC, ROLE_SMARTCOPY, ROLE_READ, ROLE_PEER };

struct sweep {
    struct routine routine; /* for ROLE_READ, only its name */
    enum role role;
    bool cut_short; /* time ran out before every row had been timed */
    size_t row_count;
    struct samples rows[MAX_ROWS]; /* by rising size */
};

/* Distances lie on a circle. Unsigned arithmetic wraps in step with it, so `d - 1` is fine. */
static inline unsigned wrap(unsigned distance)
{
    return distance % DISTANCES;
}

/* `first` up to `last`, both included, passing from 4095 to 0 when last < first. */
struct span {
    unsigned first, last;
};

static inline unsigned span_length(struct span span)
{
    return wrap(span.last - span.first) + 1;
}

static inline bool span_holds(struct span span, unsigned distance)
{
    return wrap(distance - span.first) < span_length(span);
}

/* Fills the rows of sweeps that have only their routine and role set, within about `max_seconds`.
 * A size that a routine copies too slowly at every distance is left out, with those above it. */
void sweeps_run(struct sweep *sweeps, size_t count, double max_seconds);

#endif
