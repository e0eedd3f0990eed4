/* How slow each distance of one row is, and whether to believe it. Pure functions. */
#ifndef CLI_SWEEP_GRADE_H
#define CLI_SWEEP_GRADE_H

#include "cli/sweep/sweep.h"

/* At most a quarter of the timings in a row that we believe are disturbed, so noise alone spoils
 * this many in succession less than once in 4 billion. */
enum { CONFIRMING_TRIES = 16 };

/* The cost of misalignment repeats with each cache line of distance. */
enum { LINES = DISTANCES / LINE_BYTES };

enum grade { GRADE_USUAL, GRADE_MILD, GRADE_CLIFF };

struct graded_row {
    float slowdown[DISTANCES]; /* over the usual time for that size and alignment */
    uint8_t grade[DISTANCES];  /* an enum grade */
    bool noisy;                /* then the grades prove nothing */
};

void grade_row(struct graded_row *graded, const struct samples *row, enum role role);

/* Whether a distance is graded worse than a neighbour. Noise makes such edges, and so do the bounds
 * of a window: only more tries tell them apart. */
bool is_edge(const struct graded_row *graded, unsigned distance);

/* Whether it is the edge of a cliff that has had too few tries to be believed. */
bool is_unconfirmed(const struct graded_row *graded, const struct samples *row, unsigned distance);

#endif
