#include "cli/report/plot.h"

#include "cli/util/escape.h"
#include "cli/util/memory.h"
#include "cli/util/output.h"

#include <math.h>
#include <stdlib.h>

/* In pixels. */
enum {
    MARGIN = 20,
    LEFT = 240,
    AXIS_LENGTH = 768,
    WIDTH = LEFT + AXIS_LENGTH + 2 * MARGIN,
    LINE_HEIGHT = 20,
    LANE_HEIGHT = 7,
    MIN_ROW_HEIGHT = 14,
    SWATCH = 11,
    CHARACTER_WIDTH = 7, /* a generous mean */
};

#define INK "#222222"

static struct {
    const char *path;
    FILE *body; /* drawn first, since the header has to give its height */
    char *bytes;
    size_t size;
    struct axis axis;
    double bottom;  /* of all that is drawn so far */
    double key_end; /* of the legend on the latest line, or 0 */
    double row_top, lane_height;
} plot;

static void draw_text(double x, double y, const char *style_name, const char *text)
{
    fprintf(plot.body, "<text x='%.1f' y='%.1f' class='%s'>", x, y, style_name);
    put_xml(plot.body, text);
    fputs("</text>\n", plot.body);
}

static void draw_box(double x, double y, double width, double height, const char *colour)
{
    fprintf(plot.body, "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' fill='%s'/>\n", x, y,
            width, height, colour);
}

static double next_line(void)
{
    plot.key_end = 0;
    return plot.bottom += LINE_HEIGHT;
}

static double x_of_tick(double tick)
{
    return LEFT + AXIS_LENGTH * tick / plot.axis.steps;
}

void plot_open(const char *path, const char *title, const char *subtitle)
{
    plot.path = path;
    plot.body = open_memstream(&plot.bytes, &plot.size);
    if (!plot.body)
        fatal_errno("cannot draw");
    fputs("<title>", plot.body);
    put_xml(plot.body, title);
    fputs("</title>\n<style>text{font:12px sans-serif;fill:" INK "}\n"
          ".heading{font-size:14px;font-weight:bold} .middle{text-anchor:middle}"
          " .end{text-anchor:end}</style>\n<rect width='100%' height='100%' fill='#ffffff'/>\n",
          plot.body);
    draw_text(MARGIN, next_line(), "heading", title);
    draw_text(MARGIN, next_line(), "", subtitle);
}

void plot_panel(const char *heading, struct axis axis, const char *rows_label)
{
    plot.axis = axis;
    plot.bottom += LINE_HEIGHT / 2.0;
    draw_text(MARGIN, next_line(), "heading", heading);
    draw_text(LEFT + AXIS_LENGTH / 2.0, next_line(), "middle", axis.label);
    draw_text(LEFT - CHARACTER_WIDTH, plot.bottom, "end", rows_label);
    const double y = next_line();
    for (unsigned tick = 0; tick <= axis.steps; tick++) {
        const double value = axis.first + tick * axis.step;
        draw_text(x_of_tick(tick), y - 6, "middle",
                  formatted("%g", axis.modulus > 0 ? fmod(value, axis.modulus) : value));
        draw_box(x_of_tick(tick), y - 4, 1, 4, INK);
    }
}

void plot_key(const char *name, const char *colour)
{
    const double width = 3 * SWATCH + terminal_width(name) * CHARACTER_WIDTH;
    if (plot.key_end == 0 || plot.key_end + width > WIDTH)
        next_line();
    const double x = fmax(plot.key_end, MARGIN);
    draw_box(x, plot.bottom - SWATCH + 1, SWATCH, SWATCH, colour);
    draw_text(x + 1.5 * SWATCH, plot.bottom, "", name);
    plot.key_end = x + width;
}

void plot_row(const char *label, size_t lanes)
{
    const double height = fmax(MIN_ROW_HEIGHT, (double)lanes * LANE_HEIGHT);
    const double gap = lanes > 1 ? LANE_HEIGHT : 1;
    for (unsigned tick = 0; tick <= plot.axis.steps; tick++)
        draw_box(x_of_tick(tick), plot.bottom, 1, gap + height, "#e4e4e4");
    plot.row_top = plot.bottom + gap;
    plot.lane_height = height / (double)lanes;
    plot.bottom += gap + height;
    draw_text(LEFT - CHARACTER_WIDTH, plot.row_top + height / 2 + 4, "end", label);
}

void plot_span(size_t lane, double from, double to, const char *colour)
{
    const double left = x_of_tick((from - plot.axis.first) / plot.axis.step);
    const double right = x_of_tick((to - plot.axis.first) / plot.axis.step);
    const double middle = plot.row_top + ((double)lane + 0.5) * plot.lane_height;
    const double height = colour ? plot.lane_height : 1;
    draw_box(left, middle - height / 2, right - left, height, colour ? colour : INK);
}

void plot_close(void)
{
    if (fclose(plot.body) != 0)
        fatal_errno("cannot draw");
    struct output output;
    fprintf(output_open(&output, plot.path),
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%.0f'"
            " viewBox='0 0 %d %.0f' role='img'>\n%s</svg>\n",
            WIDTH, plot.bottom + MARGIN, WIDTH, plot.bottom + MARGIN, plot.bytes);
    output_close(&output);
    free(plot.bytes);
}
