#include "cli/sweep/grade.h"

#include "cli/race/timing.h"

#include <math.h>

/* Misalignment and 4K aliasing each cost up to about this factor. */
static const float ORDINARY_SLOWDOWN = 3;
static const float MILD_SLOWDOWN = 2;

/* Measured on Zen 3: 8 to 22 times, from 1 KiB up. On Zen 4: 10 to 27. */
static const float COPY_CLIFF_SLOWDOWN = 4;

/* Linux's other work dilutes the cliff and the ordinary costs alike. Measured at 64 KiB: 6
 * times on Zen 3, and 7 on Zen 4. */
static const float READ_CLIFF_SLOWDOWN = 2.5F;

/* One stalled load can make a short copy several times slower. The cliff costs 256 bytes 90 ns on
 * Zen 4, where a store across two pages costs 15. */
static const float MIN_CLIFF_PENALTY_NS = 50;

/* Each alignment is judged against itself, by its lower quartile, which a window of up to 3072
 * distances leaves alone. The cap shows up what is wider still, or periodic but far too deep.
 * It goes by the last timings: the best ones may stem from a moment when the machine was faster
 * than it ever was again, which some distances missed. */
static void find_usual_times(float usual_ns[LINE_BYTES], const struct samples *row)
{
    double fastest_ns[LINE_BYTES];
    for (unsigned alignment = 0; alignment < LINE_BYTES; alignment++) {
        double ns[LINES];
        for (unsigned line = 0; line < LINES; line++)
            ns[line] = row->last_ns[line * LINE_BYTES + alignment];
        usual_ns[alignment] = (float)quantile(ns, LINES, 0.25);
        fastest_ns[alignment] = ns[0];
    }
    const float cap_ns = ORDINARY_SLOWDOWN * (float)quantile(fastest_ns, LINE_BYTES, 0.125);
    for (unsigned alignment = 0; alignment < LINE_BYTES; alignment++)
        usual_ns[alignment] = fminf(usual_ns[alignment], cap_ns);
}

static enum grade grade_of(float ns, float usual_ns, enum role role)
{
    const float cliff = role == ROLE_READ ? READ_CLIFF_SLOWDOWN : COPY_CLIFF_SLOWDOWN;
    if (ns >= cliff * usual_ns && ns >= usual_ns + MIN_CLIFF_PENALTY_NS)
        return GRADE_CLIFF;
    return ns >= MILD_SLOWDOWN * usual_ns ? GRADE_MILD : GRADE_USUAL;
}

bool is_edge(const struct graded_row *graded, unsigned distance)
{
    const uint8_t grade = graded->grade[distance];
    return grade > graded->grade[wrap(distance - 1)] || grade > graded->grade[wrap(distance + 1)];
}

bool is_unconfirmed(const struct graded_row *graded, const struct samples *row, unsigned distance)
{
    return graded->grade[distance] == GRADE_CLIFF && is_edge(graded, distance) &&
           row->tries[distance] < CONFIRMING_TRIES;
}

/* A timing was disturbed if it could have passed for a cliff, and another showed otherwise. Only
 * distances off the cliff can show that, so the share is of those. */
static bool is_noisy(const struct graded_row *graded, const struct samples *row, enum role role)
{
    unsigned off_cliff = 0, disturbed = 0;
    for (unsigned d = 0; d < DISTANCES; d++) {
        if (is_unconfirmed(graded, row, d))
            return true;
        if (graded->grade[d] == GRADE_CLIFF)
            continue;
        off_cliff++;
        disturbed += grade_of(row->last_ns[d], row->best_ns[d], role) == GRADE_CLIFF;
    }
    return disturbed > off_cliff / 4;
}

void grade_row(struct graded_row *graded, const struct samples *row, enum role role)
{
    float usual_ns[LINE_BYTES];
    find_usual_times(usual_ns, row);
    for (unsigned d = 0; d < DISTANCES; d++) {
        graded->slowdown[d] = row->best_ns[d] / usual_ns[d % LINE_BYTES];
        graded->grade[d] = (uint8_t)grade_of(row->best_ns[d], usual_ns[d % LINE_BYTES], role);
    }
    graded->noisy = is_noisy(graded, row, role);
}
