#include "cli/sweep/sweep.h"

#include "cli/race/timing.h"

#include <math.h>
#include <string.h>

/* Misalignment and 4K aliasing each cost up to about this factor. */
static const float ORDINARY_SLOWDOWN = 3;

/* Measured on Zen 3: 8 to 22 times, from 1 KiB up. On Zen 4: 10 to 27. */
static const float COPY_CLIFF_SLOWDOWN = 4;

/* Linux's other work dilutes the cliff and the ordinary costs alike. Measured at 64 KiB: 6
 * times on Zen 3, and 7 on Zen 4. */
static const float READ_CLIFF_SLOWDOWN = 2.5F;

/* One stalled load can make a short copy several times slower. The cliff costs 256 bytes 90 ns on
 * Zen 4, where a store across two pages costs 15. */
static const float MIN_CLIFF_PENALTY_NS = 50;

/* Measured on Zen 4: d = 16..31 costs about twice the usual time. */
static const float SHOULDER_SLOWDOWN = 1.5F;

void samples_record(struct samples *row, unsigned distance, float ns)
{
    if (!row->tries[distance] || ns < row->best_ns[distance])
        row->best_ns[distance] = ns;
    row->last_ns[distance] = ns;
    row->tries[distance]++;
}

/* Each alignment is judged against itself, by its lower quartile, which a window of up to 3072
 * distances leaves alone. The cap shows up what is wider still, or periodic but far too deep.
 * It goes by the last timings: the best ones may stem from a moment when the machine was faster
 * than it ever was again, which some distances missed. */
static void find_usual_times(float usual_ns[LINE_BYTES], const struct samples *row)
{
    enum { LINES = DISTANCES / LINE_BYTES };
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

static bool is_cliff(float ns, float usual_ns, enum role role)
{
    const float cliff = role == ROLE_READ ? READ_CLIFF_SLOWDOWN : COPY_CLIFF_SLOWDOWN;
    return ns >= cliff * usual_ns && ns >= usual_ns + MIN_CLIFF_PENALTY_NS;
}

bool is_unconfirmed(const struct samples *row, unsigned distance)
{
    return row->on_cliff[distance] && row->tries[distance] < CONFIRMING_TRIES &&
           !(row->on_cliff[wrap(distance - 1)] && row->on_cliff[wrap(distance + 1)]);
}

/* A timing was disturbed if it could have passed for a cliff, and another showed otherwise. Only
 * distances off the cliff can show that, so the share is of those. */
static bool is_noisy(const struct samples *row, enum role role)
{
    unsigned off_cliff = 0, disturbed = 0;
    for (unsigned d = 0; d < DISTANCES; d++) {
        if (is_unconfirmed(row, d))
            return true;
        if (row->on_cliff[d])
            continue;
        off_cliff++;
        disturbed += is_cliff(row->last_ns[d], row->best_ns[d], role);
    }
    return disturbed > off_cliff / 4;
}

void samples_grade(struct samples *row, enum role role)
{
    float usual_ns[LINE_BYTES];
    find_usual_times(usual_ns, row);
    for (unsigned d = 0; d < DISTANCES; d++) {
        row->slowdown[d] = row->best_ns[d] / usual_ns[d % LINE_BYTES];
        row->on_cliff[d] = is_cliff(row->best_ns[d], usual_ns[d % LINE_BYTES], role);
    }
    row->noisy = is_noisy(row, role);
}

/* The median of `values` over the distances of a span that are on the cliff, or else of those that
 * are not; 0 when there are none. */
static float median_where(const float values[DISTANCES], const struct samples *row,
                          struct span span, bool on_cliff)
{
    double chosen[DISTANCES];
    size_t count = 0;
    for (unsigned i = 0; i < span_length(span); i++)
        if (row->on_cliff[wrap(span.first + i)] == on_cliff)
            chosen[count++] = values[wrap(span.first + i)];
    return count ? (float)quantile(chosen, count, 0.5) : 0;
}

static bool is_shoulder(const struct samples *row, unsigned distance)
{
    return row->slowdown[wrap(distance)] >= SHOULDER_SLOWDOWN;
}

static struct span with_shoulders(struct span span, const struct samples *row)
{
    while (span_length(span) < DISTANCES && is_shoulder(row, span.last + 1))
        span.last = wrap(span.last + 1);
    while (span_length(span) < DISTANCES && is_shoulder(row, span.first - 1))
        span.first = wrap(span.first - 1);
    return span;
}

static struct window describe_window(const struct sweep *sweep, struct span span)
{
    struct window window = {.span = span};
    for (const struct samples *row = sweep->rows; row < sweep->rows + sweep->row_count; row++) {
        const float depth = row->noisy ? 0 : median_where(row->slowdown, row, span, true);
        if (depth == 0)
            continue;
        if (!window.size_min)
            window.size_min = row->size;
        window.size_max = row->size;
        if (depth <= window.depth)
            continue;
        window.depth = depth;
        window.deepest_size = row->size;
        window.slow_ns = median_where(row->best_ns, row, span, true);
        window.shoulder = with_shoulders(span, row);
        window.shoulder_depth = span_length(window.shoulder) > span_length(span)
                                    ? median_where(row->slowdown, row, window.shoulder, false)
                                    : 0;
    }
    return window;
}

/* How far the next slow distance lies in a direction (1 or -1), or 0 if it is in another window. */
static unsigned step_within_window(const bool on_cliff[DISTANCES], unsigned from, int direction)
{
    for (unsigned step = 1; step < WINDOW_GAP; step++)
        if (on_cliff[wrap(from + step * (unsigned)direction)])
            return step;
    return 0;
}

static void find_windows(struct sweep *sweep)
{
    const bool *const on_cliff = sweep->on_cliff;
    for (unsigned first = 0; first < DISTANCES; first++) {
        if (!on_cliff[first] || step_within_window(on_cliff, first, -1))
            continue;
        struct span span = {first, first};
        for (unsigned step; (step = step_within_window(on_cliff, span.last, 1));)
            span.last = wrap(span.last + step);
        sweep->windows[sweep->window_count++] = describe_window(sweep, span);
    }
    /* Slow distances all round the circle make a window with no first one. */
    if (!sweep->window_count && memchr(on_cliff, true, DISTANCES))
        sweep->windows[sweep->window_count++] =
            describe_window(sweep, (struct span){0, DISTANCES - 1});
}

void sweep_analyse(struct sweep *sweep)
{
    memset(sweep->on_cliff, false, sizeof sweep->on_cliff);
    sweep->window_count = 0;
    sweep->noisy = sweep->cut_short || !sweep->row_count;
    for (struct samples *row = sweep->rows; row < sweep->rows + sweep->row_count; row++) {
        samples_grade(row, sweep->role);
        sweep->noisy |= row->noisy;
        for (unsigned d = 0; d < DISTANCES && !row->noisy; d++)
            sweep->on_cliff[d] |= row->on_cliff[d];
    }
    find_windows(sweep);
}
