/* A panel for each table, one below another: bars, grouped by row, with their quartiles. */
#include "cli/bench/bench.h"
#include "cli/host/exposure.h"
#include "cli/host/host.h"
#include "cli/measure/svg.h"
#include "cli/util/escape.h"
#include "cli/util/memory.h"

#include <assert.h>
#include <math.h>
#include <string.h>

/* In pixels. */
enum {
    WIDTH = 900,
    HEADER_HEIGHT = 64,
    LEFT = 64,
    RIGHT = WIDTH - 24,
    LINE_HEIGHT = 20,
    CHARACTER_WIDTH = 7, /* a generous mean */
    UPRIGHT_LABEL_WIDTH = 13,
    SWATCH = 11,
    PLOT_HEIGHT = 170,
    MAX_BAR_WIDTH = 44,
};

enum { MAX_GRID_LINES = 6 };
static const double GROUP_FILL = 0.78;

/* The first seven are far apart for colour-blind readers too. */
static const char *const colours[] = {"#0072b2", "#e69f00", "#999999", "#009e73", "#cc79a7",
                                      "#56b4e9", "#d55e00", "#332288", "#882255", "#999933",
                                      "#117733", "#661100", "#ddcc77", "#44aa99", "#aa4499",
                                      "#6699cc", "#555555", "#ee99aa"};

/* A name keeps its colour from panel to panel. */
struct palette {
    const char *names[COUNT_OF(colours)];
    size_t count;
};

struct panel {
    FILE *out;
    const struct table *table;
    double baseline; /* the y of the value 0 */
    double step;     /* the value between grid lines */
    int steps;
    const char *colours[MAX_COLUMNS];
};

static const char *colour_of(struct palette *palette, const char *name)
{
    for (size_t i = 0; i < palette->count; i++)
        if (strcmp(palette->names[i], name) == 0)
            return colours[i];
    assert(palette->count < COUNT_OF(colours));
    palette->names[palette->count] = name;
    return colours[palette->count++];
}

static double text_width(const char *text)
{
    return terminal_width(text) * CHARACTER_WIDTH;
}

/* Places the legend's entries from `top` down, draws them in `panel` if any, and returns its end.
 */
static double legend(const struct panel *panel, const struct table *table, double top)
{
    double x = LEFT, y = top + LINE_HEIGHT;
    for (size_t column = 0; column < table->columns.count; column++) {
        const double width = 3 * SWATCH + text_width(table->columns.routines[column].name);
        if (column && x + width > RIGHT) {
            x = LEFT;
            y += LINE_HEIGHT;
        }
        if (panel) {
            svg_box(panel->out, x, y - SWATCH + 1, SWATCH, SWATCH, panel->colours[column]);
            svg_text(panel->out, x + 1.5 * SWATCH, y, "", table->columns.routines[column].name);
        }
        x += width;
    }
    return y;
}

static double group_width(const struct table *table)
{
    return (RIGHT - LEFT) / (double)table->row_count;
}

/* How far down the labels reach when they must stand on end; 0 when they fit side by side. */
static double upright_label_height(const struct table *table)
{
    double widest = 0;
    for (size_t row = 0; row < table->row_count; row++)
        widest = fmax(widest, text_width(table->rows[row].label));
    return widest > group_width(table) + CHARACTER_WIDTH ? widest : 0;
}

static double plot_top(const struct table *table, double top)
{
    return legend(NULL, table, top + LINE_HEIGHT) + LINE_HEIGHT;
}

static double panel_end(const struct table *table, double top)
{
    return plot_top(table, top) + PLOT_HEIGHT + upright_label_height(table) + 3 * LINE_HEIGHT;
}

/* Grid lines at 1, 2 or 5 times a power of ten. */
static void choose_scale(struct panel *panel)
{
    double largest = 1e-3;
    for (size_t row = 0; row < panel->table->row_count; row++)
        for (size_t column = 0; column < panel->table->columns.count; column++)
            largest = fmax(largest, table_value(panel->table, row, column).high);
    const double least = largest / MAX_GRID_LINES, power = pow(10, ceil(log10(least)));
    panel->step = power / (least <= power / 5 ? 5 : least <= power / 2 ? 2 : 1);
    panel->steps = (int)ceil(largest / panel->step);
}

static double y_of(const struct panel *panel, double value)
{
    return panel->baseline - PLOT_HEIGHT * value / (panel->step * panel->steps);
}

static void draw_grid(const struct panel *panel)
{
    for (int line = 0; line <= panel->steps; line++) {
        char number[32];
        const double y = y_of(panel, line * panel->step);
        snprintf(number, sizeof number, "%g", line * panel->step);
        svg_box(panel->out, LEFT, y, RIGHT - LEFT, 1, line ? "#e4e4e4" : "#444444");
        svg_text(panel->out, LEFT - CHARACTER_WIDTH, y + 4, "end", number);
    }
    svg_upright_text(panel->out, LINE_HEIGHT, panel->baseline - PLOT_HEIGHT / 2.0, "middle",
                     panel->table->unit == UNIT_NANOSECONDS ? "ns (lower is better)"
                                                            : "GB/s (higher is better)");
}

static void draw_group(const struct panel *panel, size_t row)
{
    const struct table *table = panel->table;
    const double count = (double)table->columns.count;
    const double centre = LEFT + ((double)row + 0.5) * group_width(table);
    const double bar = fmin(MAX_BAR_WIDTH, GROUP_FILL * group_width(table) / count);
    for (size_t column = 0; column < table->columns.count; column++) {
        const struct spread value = table_value(table, row, column);
        const double x = centre + ((double)column - count / 2) * bar;
        const double top = y_of(panel, value.median), high = y_of(panel, value.high);
        svg_box(panel->out, x, top, bar, panel->baseline - top, panel->colours[column]);
        svg_box(panel->out, x + bar / 2 - 0.5, high, 1, y_of(panel, value.low) - high, "#222222");
    }
    if (row % (size_t)ceil(UPRIGHT_LABEL_WIDTH / group_width(table)))
        return; /* there is no room for every label */
    if (upright_label_height(table) > 0)
        svg_upright_text(panel->out, centre + 4, panel->baseline + CHARACTER_WIDTH, "end",
                         table->rows[row].label);
    else
        svg_text(panel->out, centre, panel->baseline + LINE_HEIGHT - 4, "middle small",
                 table->rows[row].label);
}

static void draw_panel(FILE *out, struct palette *palette, const struct table *table, double top)
{
    struct panel panel = {out, table, .baseline = plot_top(table, top) + PLOT_HEIGHT};
    for (size_t column = 0; column < table->columns.count; column++)
        panel.colours[column] = colour_of(palette, table->columns.routines[column].name);
    choose_scale(&panel);
    svg_text(out, LEFT, top + LINE_HEIGHT, "heading", table->title);
    legend(&panel, table, top + LINE_HEIGHT);
    draw_grid(&panel);
    for (size_t row = 0; row < table->row_count; row++)
        draw_group(&panel, row);
    svg_text(out, (LEFT + RIGHT) / 2.0, panel_end(table, top) - LINE_HEIGHT - 4, "middle",
             table->axis);
}

void report_svg(const struct bench *bench, FILE *out)
{
    double height = HEADER_HEIGHT;
    for (const struct table *table = bench->tables; table; table = table->next)
        height = panel_end(table, height);
    svg_begin(out, WIDTH, height, "smartcopy bench");

    char method[160];
    snprintf(
        method, sizeof method,
        "The %s kernel; %s. Bars: medians of %zu interleaved rounds. Lines: interquartile ranges.",
        smartcopy_kernel_name(), libc_name(), bench->rounds);
    svg_text(out, LEFT, 1.4 * LINE_HEIGHT, "title", host_get()->title);
    svg_text(out, LEFT, 2.4 * LINE_HEIGHT, "", method);

    struct palette palette = {0};
    double top = HEADER_HEIGHT;
    for (const struct table *table = bench->tables; table; table = table->next) {
        draw_panel(out, &palette, table, top);
        top = panel_end(table, top);
    }
    svg_end(out);
}
