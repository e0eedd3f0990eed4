#include "cli/check/picture.h"

#include <math.h>

const char *shade_label(unsigned shade)
{
    static const char *const labels[SHADES] = {"under 2x", "2-4x", "4-8x", "8-16x", "over 16x"};
    return labels[shade];
}

struct panel panel_of_all(unsigned columns)
{
    return (struct panel){0, DISTANCES / columns, columns};
}

/* The first window, unless a peer has one: that is what the user asked about. */
static struct span span_of_interest(const struct survey *survey)
{
    struct span span = {CLIFF_MIN_DISTANCE, CLIFF_MAX_DISTANCE};
    bool found = false;
    for (const struct findings *f = survey->findings; f < survey->findings + survey->count; f++)
        if (f->window_count && (!found || f->sweep->role == ROLE_PEER)) {
            span = f->windows[0].shoulder;
            found = true;
        }
    return span;
}

struct panel panel_close_up(const struct survey *survey, unsigned columns)
{
    const struct span span = span_of_interest(survey);
    for (unsigned step = 1; step * columns < DISTANCES; step *= 2) {
        const unsigned first = wrap(span.first - 1) / step * step;
        if (wrap(span.first - first) + span_length(span) < step * columns)
            return (struct panel){first, step, columns};
    }
    return (struct panel){0, (DISTANCES + columns - 1) / columns, columns};
}

unsigned panel_distance(struct panel panel, unsigned column)
{
    return wrap(panel.first + column * panel.step);
}

unsigned panel_shade(struct panel panel, const struct graded_row *row, unsigned column)
{
    float worst = 0;
    for (unsigned i = 0; i < panel.step; i++)
        worst = fmaxf(worst, row->slowdown[wrap(panel_distance(panel, column) + i)]);
    unsigned shade = 0;
    while (shade + 1 < SHADES && worst >= (float)(2U << shade))
        shade++;
    return shade;
}
