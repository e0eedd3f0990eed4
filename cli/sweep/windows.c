#include "cli/sweep/windows.h"

#include "cli/race/timing.h"

#include <string.h>

/* Measured on Zen 4: d = 16..31 costs about twice the usual time. */
static const float SHOULDER_SLOWDOWN = 1.5F;

/* The median of `values` over the distances of a span that are on the cliff, or else of those that
 * are not; 0 when there are none. */
static float median_where(const float values[DISTANCES], const struct graded_row *row,
                          struct span span, bool on_cliff)
{
    double chosen[DISTANCES];
    size_t count = 0;
    for (unsigned i = 0; i < span_length(span); i++)
        if ((row->grade[wrap(span.first + i)] == GRADE_CLIFF) == on_cliff)
            chosen[count++] = values[wrap(span.first + i)];
    return count ? (float)quantile(chosen, count, 0.5) : 0;
}

static bool is_shoulder(const struct graded_row *row, unsigned distance)
{
    return row->slowdown[wrap(distance)] >= SHOULDER_SLOWDOWN;
}

static struct span with_shoulders(struct span span, const struct graded_row *row)
{
    while (span_length(span) < DISTANCES && is_shoulder(row, span.last + 1))
        span.last = wrap(span.last + 1);
    while (span_length(span) < DISTANCES && is_shoulder(row, span.first - 1))
        span.first = wrap(span.first - 1);
    return span;
}

static struct window describe_window(const struct findings *findings, struct span span)
{
    struct window window = {.span = span};
    for (size_t i = 0; i < findings->sweep->row_count; i++) {
        const struct samples *const samples = &findings->sweep->rows[i];
        const struct graded_row *const row = &findings->rows[i];
        const float depth = row->noisy ? 0 : median_where(row->slowdown, row, span, true);
        if (depth == 0)
            continue;
        if (!window.size_min)
            window.size_min = samples->size;
        window.size_max = samples->size;
        if (depth <= window.depth)
            continue;
        window.depth = depth;
        window.deepest_size = samples->size;
        window.slow_ns = median_where(samples->best_ns, row, span, true);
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

static void find_windows(struct findings *findings)
{
    const bool *const on_cliff = findings->on_cliff;
    for (unsigned first = 0; first < DISTANCES; first++) {
        if (!on_cliff[first] || step_within_window(on_cliff, first, -1))
            continue;
        struct span span = {first, first};
        for (unsigned step; (step = step_within_window(on_cliff, span.last, 1));)
            span.last = wrap(span.last + step);
        findings->windows[findings->window_count++] = describe_window(findings, span);
    }
    /* Slow distances all round the circle make a window with no first one. */
    if (!findings->window_count && memchr(on_cliff, true, DISTANCES))
        findings->windows[findings->window_count++] =
            describe_window(findings, (struct span){0, DISTANCES - 1});
}

void analyse_sweep(struct findings *findings, const struct sweep *sweep)
{
    memset(findings, 0, sizeof *findings);
    findings->sweep = sweep;
    findings->noisy = sweep->cut_short || !sweep->row_count;
    for (size_t i = 0; i < sweep->row_count; i++) {
        struct graded_row *const row = &findings->rows[i];
        grade_row(row, &sweep->rows[i], sweep->role);
        findings->noisy |= row->noisy;
        for (unsigned d = 0; d < DISTANCES && !row->noisy; d++)
            findings->on_cliff[d] |= row->grade[d] == GRADE_CLIFF;
    }
    find_windows(findings);
}
