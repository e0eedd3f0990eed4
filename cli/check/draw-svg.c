/* The heat map as an SVG. */
#include "cli/check/picture.h"
#include "cli/measure/svg.h"
#include "cli/util/units.h"

/* In pixels. */
enum {
    WIDTH = 1020,
    MARGIN = 20,
    TOP = 108,
    BOTTOM = 36,
    ROW_HEIGHT = 15,
    NAME_HEIGHT = 26,
    AXIS_HEIGHT = 20,
    LEGEND_STEP = 100,
    TICKS = 8,
    PANELS = 2,
};

/* Darker is slower, so that the map also reads in grey. */
static const char *const SHADE_FILLS[SHADES] = {"#e9eef3", "#fdd076", "#f58b3c", "#d12f27",
                                                "#5c0a1e"};
static const char NOISY_FILL[] = "#8fa8c8";

struct frame {
    struct panel panel;
    unsigned x, column_width;
};

static unsigned column_x(const struct frame *frame, unsigned column)
{
    return frame->x + column * frame->column_width;
}

static void draw_heading(FILE *out, const char *cpu_title)
{
    svg_text(out, MARGIN, 30, "title", "Time of a copy over the usual, by size and distance");
    svg_text(out, MARGIN, 50, "", cpu_title);
    for (unsigned shade = 0; shade <= SHADES; shade++) {
        const unsigned x = MARGIN + shade * LEGEND_STEP;
        svg_box(out, x, 64, 22, ROW_HEIGHT - 1, shade < SHADES ? SHADE_FILLS[shade] : NOISY_FILL);
        svg_text(out, x + 28, 75, "", shade < SHADES ? shade_label(shade) : "too noisy");
    }
}

static void draw_row(FILE *out, const struct frame *frame, unsigned y, const struct graded_row *row)
{
    const struct panel panel = frame->panel;
    for (unsigned column = 0, end; column < panel.columns; column = end) {
        const unsigned shade = panel_shade(panel, row, column);
        for (end = column + 1; end < panel.columns; end++)
            if (!row->noisy && panel_shade(panel, row, end) != shade)
                break;
        svg_box(out, column_x(frame, column), y, (end - column) * frame->column_width,
                ROW_HEIGHT - 1, row->noisy ? NOISY_FILL : SHADE_FILLS[shade]);
    }
}

static void draw_ticks(FILE *out, const struct frame *frame, unsigned y)
{
    for (unsigned tick = 0; tick < TICKS; tick++) {
        const unsigned column = tick * frame->panel.columns / TICKS, x = column_x(frame, column);
        char label[16];
        snprintf(label, sizeof label, "%u", panel_distance(frame->panel, column));
        svg_box(out, x, y, 1, 4, "#222222");
        svg_text(out, x, y + 16, "middle", label);
    }
}

static unsigned routine_height(const struct findings *findings)
{
    return NAME_HEIGHT + (unsigned)findings->sweep->row_count * ROW_HEIGHT + AXIS_HEIGHT;
}

static void draw_routine(FILE *out, const struct frame frames[PANELS], unsigned y,
                         const struct findings *findings)
{
    const struct sweep *const sweep = findings->sweep;
    y += NAME_HEIGHT;
    svg_text(out, frames[0].x, y - 6, "bold", sweep->routine.name);
    for (size_t i = 0; i < sweep->row_count; i++, y += ROW_HEIGHT) {
        svg_text(out, frames[0].x - 6, y + 11, "end", size_label(sweep->rows[i].size).text);
        for (const struct frame *frame = frames; frame < frames + PANELS; frame++)
            draw_row(out, frame, y, &findings->rows[i]);
    }
    for (const struct frame *frame = frames; frame < frames + PANELS; frame++)
        draw_ticks(out, frame, y);
}

void heat_map_svg(FILE *out, const struct survey *survey, const char *cpu_title)
{
    const struct frame frames[PANELS] = {{panel_of_all(256), 96, 2},
                                         {panel_close_up(survey, 64), 620, 6}};
    unsigned height = TOP + BOTTOM;
    for (size_t i = 0; i < survey->count; i++)
        height += routine_height(&survey->findings[i]);

    svg_begin(out, WIDTH, height, "smartcopy check: slow distances");
    draw_heading(out, cpu_title);

    unsigned y = TOP;
    for (size_t i = 0; i < survey->count; y += routine_height(&survey->findings[i++]))
        draw_routine(out, frames, y, &survey->findings[i]);

    for (const struct frame *frame = frames; frame < frames + PANELS; frame++) {
        const unsigned middle = column_x(frame, frame->panel.columns / 2);
        svg_text(out, middle, TOP, "middle bold", frame == frames ? "Every distance" : "Close up");
        svg_text(out, middle, y + 16, "middle", "distance d = (dst - src) mod 4096, in bytes");
    }
    svg_upright_text(out, MARGIN + 4, (TOP + y) / 2.0, "middle", "size of the copy");
    svg_end(out);
}
