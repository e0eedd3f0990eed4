/* A routine's time at each size and each distance d = (dst - src) mod 4096, and its slow windows.
 * sweep.c takes the times. windows.c, which is pure, does the rest. */
#ifndef CLI_SWEEP_SWEEP_H
#define CLI_SWEEP_SWEEP_H

#include "cli/race/routine.h"
#include "cpudetect/cliff.h"

enum { DISTANCES = PAGE_BYTES, MAX_ROWS = 8, MAX_COPY_SIZE = 1 << 20, MAX_READ_SIZE = 128 << 10 };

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

enum role { ROLE_REP_MOVSB, ROLE_LIBC, ROLE_SMARTCOPY, ROLE_READ, ROLE_PEER };

/* One size. Noise only ever adds time, so the best timing is the nearest to the truth. */
struct samples {
    size_t size, repeats;                         /* the calls that fill a turn */
    float best_ns[DISTANCES], last_ns[DISTANCES]; /* for one call; above 0 */
    uint8_t tries[DISTANCES];                     /* timings that the best is the best of */

    /* samples_grade sets the rest. */
    float slowdown[DISTANCES]; /* over the usual time for that size and alignment */
    bool on_cliff[DISTANCES];
    bool noisy; /* then those prove nothing */
};

/* At most a quarter of the timings in a row that we believe are disturbed, so noise alone spoils
 * this many in succession less than once in 4 billion. */
enum { CONFIRMING_TRIES = 16 };

void samples_record(struct samples *row, unsigned distance, float ns);
void samples_grade(struct samples *row, enum role role);

/* Whether it is the edge of a cliff that has had too few tries to be believed. Noise makes edges as
 * the bounds of a window do, and only more tries tell them apart. */
bool is_unconfirmed(const struct samples *row, unsigned distance);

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

struct sweep {
    struct routine routine; /* for ROLE_READ, a name alone */
    enum role role;
    bool cut_short; /* time ran out before every row had been timed */
    size_t row_count;
    struct samples rows[MAX_ROWS]; /* by rising size */

    /* sweep_analyse sets the rest. */
    bool noisy; /* a window may have been missed; those listed are real all the same */
    bool on_cliff[DISTANCES];
    size_t window_count;
    struct window windows[MAX_WINDOWS];
};

void sweep_analyse(struct sweep *sweep);

/* Completes sweeps that have only their routine and role set, within about `max_seconds`. A size
 * that a routine copies too slowly at every distance is left out, with those above it. */
void sweeps_run(struct sweep *sweeps, size_t count, double max_seconds);

#endif
