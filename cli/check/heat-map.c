#include "cli/check/check.h"

#include "cli/host/host.h"
#include "cli/report/plot.h"
#include "cli/util/memory.h"
#include "cli/util/units.h"

#include <math.h>

/* Each shade starts at twice the slowdown of the one before. The last is for a noisy row. */
enum { NOISY_SHADE = 5, SHADES };

static const char TITLE[] =
    "Time of a copy over the usual, by size and by distance d = (dst - src) mod 4096";
static const char *const LABELS[SHADES] = {"under 2x", "2-4x",     "4-8x",
                                           "8-16x",    "over 16x", "too noisy"};
static const char GLYPHS[] = ".:+#@?";
static const enum style STYLES[SHADES] = {STYLE_DIM, STYLE_WARN, STYLE_WARN, STYLE_BAD, STYLE_BAD};

/* Darker is slower, so that the map also reads in grey. */
static const char *const COLOURS[SHADES] = {"#e9eef3", "#fdd076", "#f58b3c",
                                            "#d12f27", "#5c0a1e", "#8fa8c8"};

/* `columns` columns of `step` distances each, from `first`. */
struct panel {
    unsigned first, step, columns;
};

/* From just before the first window, or a peer's, since that is what the user asked about. */
static struct panel panel_close_up(const struct sweep *sweeps, size_t count, unsigned columns)
{
    const struct window *chosen = NULL;
    for (const struct sweep *s = sweeps; s < sweeps + count; s++)
        if (s->window_count && (!chosen || s->role == ROLE_PEER))
            chosen = s->windows;
    const struct span span = chosen ? chosen->shoulder : (struct span){1, 1};
    return (struct panel){wrap(span.first - 1), 1 + span_length(span) / columns, columns};
}

/* That of the slowest distance in a column, so that no window is too narrow to show. */
static unsigned shade_of(struct panel panel, const struct samples *row, unsigned column)
{
    if (row->noisy)
        return NOISY_SHADE;
    float worst = 0;
    for (unsigned i = 0; i < panel.step; i++)
        worst = fmaxf(worst, row->slowdown[wrap(panel.first + column * panel.step + i)]);
    unsigned shade = 0;
    while (shade + 1 < NOISY_SHADE && worst >= (float)(2U << shade))
        shade++;
    return shade;
}

static void append_shade(struct report *line, unsigned shade)
{
    report_style(report_append(line, "%c", GLYPHS[shade]), STYLES[shade]);
}

/* Adds a row's shades to a line, or without a row the ticks. */
static void append_panel(struct report *line, struct panel panel, const struct samples *row)
{
    enum { TICK_COLUMNS = 8 };
    for (unsigned column = 0; column < panel.columns; column++)
        if (row)
            append_shade(line, shade_of(panel, row, column));
        else if (column % TICK_COLUMNS == 0)
            report_append(line, "%-*u", column + TICK_COLUMNS > panel.columns ? 0 : TICK_COLUMNS,
                          wrap(panel.first + column * panel.step));
}

static void add_line(struct report *report, struct panel close_up, const struct samples *row)
{
    struct report *const line =
        report_note(report, "%8s ", row ? size_label(row->size).text : "d =");
    append_panel(line, (struct panel){0, DISTANCES / 32, 32}, row);
    append_panel(report_append(line, "  "), close_up, row);
}

void heat_map_report(struct report *report, const struct sweep *sweeps, size_t count)
{
    const struct panel close_up = panel_close_up(sweeps, count, 36);
    report_note(report, TITLE);
    struct report *const legend = report_note(report, "%s", "");
    for (unsigned shade = 0; shade < SHADES; shade++) {
        append_shade(legend, shade);
        report_append(legend, " %s%s", LABELS[shade], shade + 1 < SHADES ? "   " : "");
    }
    report_gap(report);

    report_note(report, "%8s %-32s  close up, %u a column", "", "every d, 128 a column",
                close_up.step);
    add_line(report, close_up, NULL);
    for (const struct sweep *s = sweeps; s < sweeps + count; s++) {
        report_note(report, "%s", s->routine.name);
        for (size_t i = 0; i < s->row_count; i++)
            add_line(report, close_up, &s->rows[i]);
    }
}

static void plot_shades(struct panel panel, const struct samples *row)
{
    for (unsigned column = 0, end; column < panel.columns; column = end) {
        const unsigned shade = shade_of(panel, row, column);
        for (end = column + 1; end < panel.columns && shade_of(panel, row, end) == shade;)
            end++;
        plot_span(0, panel.first + column * panel.step, panel.first + end * panel.step,
                  COLOURS[shade]);
    }
}

static void plot_map(const struct sweep *sweeps, size_t count, const char *heading,
                     struct panel panel)
{
    enum { STEPS = 8 };
    plot_panel(heading,
               (struct axis){"distance d = (dst - src) mod 4096, in bytes", panel.first,
                             (double)(panel.step * panel.columns) / STEPS, STEPS, DISTANCES},
               "size of the copy");
    for (const struct sweep *s = sweeps; s < sweeps + count; s++)
        for (size_t i = 0; i < s->row_count; i++) {
            plot_row(formatted("%s%s%s", i ? "" : s->routine.name, i ? "" : ": ",
                               size_label(s->rows[i].size).text),
                     1);
            plot_shades(panel, &s->rows[i]);
        }
}

void heat_map_save(const char *path, const struct sweep *sweeps, size_t count)
{
    plot_open(path, TITLE, host_get()->title);
    for (unsigned shade = 0; shade < SHADES; shade++)
        plot_key(LABELS[shade], COLOURS[shade]);
    plot_map(sweeps, count, "Close up", panel_close_up(sweeps, count, 64));
    plot_map(sweeps, count, "Every distance", (struct panel){0, DISTANCES / 256, 256});
    plot_close();
}
