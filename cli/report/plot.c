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

/* The body is drawn first, since the header has to give its height. */
struct plot {
    FILE *body;
    char *bytes;
    size_t size;
    struct axis axis;
    double bottom; /* of all that is drawn so far */
    double row_top, lane_height;
};

static void draw_text(const struct plot *plot, double x, double y, const char *style_name,
                      const char *text)
{
    fprintf(plot->body, "<text x='%.1f' y='%.1f' class='%s'>", x, y, style_name);
    put_xml(plot->body, text);
    fputs("</text>\n", plot->body);
}

static void draw_box(const struct plot *plot, double x, double y, double width, double height,
                     const char *colour)
{
    fprintf(plot->body, "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' fill='%s'/>\n", x, y,
            width, height, colour);
}

static double next_line(struct plot *plot)
{
    return plot->bottom += LINE_HEIGHT;
}

static double x_of(const struct plot *plot, double value)
{
    return LEFT + AXIS_LENGTH * (value - plot->axis.first) / (plot->axis.step * plot->axis.steps);
}

static double tick_value(const struct plot *plot, unsigned tick)
{
    return plot->axis.first + tick * plot->axis.step;
}

struct plot *plot_new(const char *title, const char *subtitle)
{
    struct plot *const plot = xcalloc(1, sizeof *plot);
    plot->body = open_memstream(&plot->bytes, &plot->size);
    if (!plot->body)
        fatal_errno("cannot draw");
    fputs("<title>", plot->body);
    put_xml(plot->body, title);
    fputs("</title>\n<rect width='100%' height='100%' fill='#ffffff'/>\n", plot->body);
    plot_heading(plot, title);
    draw_text(plot, MARGIN, next_line(plot), "", subtitle);
    return plot;
}

void plot_heading(struct plot *plot, const char *text)
{
    plot->bottom += LINE_HEIGHT / 2.0;
    draw_text(plot, MARGIN, next_line(plot), "heading", text);
}

void plot_legend(struct plot *plot, const char *const *names, const char *const *colours,
                 size_t count)
{
    double x = WIDTH;
    for (size_t i = 0; i < count; i++) {
        const double width = 3 * SWATCH + terminal_width(names[i]) * CHARACTER_WIDTH;
        if (x + width > WIDTH) {
            x = MARGIN;
            next_line(plot);
        }
        draw_box(plot, x, plot->bottom - SWATCH + 1, SWATCH, SWATCH, colours[i]);
        draw_text(plot, x + 1.5 * SWATCH, plot->bottom, "", names[i]);
        x += width;
    }
}

void plot_axis(struct plot *plot, struct axis axis, const char *rows_label)
{
    plot->axis = axis;
    draw_text(plot, LEFT + AXIS_LENGTH / 2.0, next_line(plot), "middle", axis.label);
    draw_text(plot, LEFT - CHARACTER_WIDTH, plot->bottom, "end", rows_label);
    const double y = next_line(plot);
    for (unsigned tick = 0; tick <= axis.steps; tick++) {
        const double value = tick_value(plot, tick);
        char number[32];
        snprintf(number, sizeof number, "%g", axis.modulus > 0 ? fmod(value, axis.modulus) : value);
        draw_text(plot, x_of(plot, value), y - 6, "middle", number);
        draw_box(plot, x_of(plot, value), y - 4, 1, 4, INK);
    }
}

void plot_row(struct plot *plot, const char *label, size_t lanes)
{
    const double height = fmax(MIN_ROW_HEIGHT, (double)lanes * LANE_HEIGHT);
    const double gap = lanes > 1 ? LANE_HEIGHT : 1;
    for (unsigned tick = 0; tick <= plot->axis.steps; tick++)
        draw_box(plot, x_of(plot, tick_value(plot, tick)), plot->bottom, 1, gap + height,
                 "#e4e4e4");
    plot->row_top = plot->bottom + gap;
    plot->lane_height = height / (double)lanes;
    plot->bottom += gap + height;
    draw_text(plot, LEFT - CHARACTER_WIDTH, plot->row_top + height / 2 + 4, "end", label);
}

void plot_span(struct plot *plot, size_t lane, double from, double to, const char *colour)
{
    draw_box(plot, x_of(plot, from), plot->row_top + (double)lane * plot->lane_height,
             x_of(plot, to) - x_of(plot, from), plot->lane_height, colour);
}

void plot_line(struct plot *plot, size_t lane, double from, double to)
{
    draw_box(plot, x_of(plot, from), plot->row_top + ((double)lane + 0.5) * plot->lane_height - 0.5,
             x_of(plot, to) - x_of(plot, from), 1, INK);
}

void plot_save(struct plot *plot, const char *path)
{
    if (fclose(plot->body) != 0)
        fatal_errno("cannot draw");
    struct output output;
    const double height = plot->bottom + MARGIN;
    fprintf(output_open(&output, path),
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%.0f'"
            " viewBox='0 0 %d %.0f' role='img'>\n"
            "<style>text{font:12px sans-serif;fill:" INK
            "} .heading{font-size:14px;font-weight:bold}\n"
            ".middle{text-anchor:middle} .end{text-anchor:end}</style>\n%s</svg>\n",
            WIDTH, height, WIDTH, height, plot->bytes);
    output_close(&output);
    free(plot->bytes);
    free(plot);
}
