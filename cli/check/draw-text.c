/* The heat map for a terminal, in 79 columns of ASCII. The characters alone carry the meaning. */
#include "cli/check/picture.h"
#include "cli/util/escape.h"
#include "cli/util/units.h"

enum { LABEL_WIDTH = 8, ALL_COLUMNS = 32, CLOSE_COLUMNS = 36, TICK_COLUMNS = 8, PANELS = 2 };

static const struct {
    char glyph;
    const char *colour;
} SHADE_STYLES[SHADES] = {
    {'.', "\033[0;2m"},  {':', "\033[0;33m"},   {'+', "\033[0;1;33m"},
    {'#', "\033[0;31m"}, {'@', "\033[0;1;31m"},
};

static void put_shade(FILE *out, unsigned shade, bool colour)
{
    fprintf(out, "%s%c%s", colour ? SHADE_STYLES[shade].colour : "", SHADE_STYLES[shade].glyph,
            colour ? "\033[0m" : "");
}

static void draw_axes(FILE *out, const struct panel panels[PANELS])
{
    fprintf(out, "%*s %-*s  close up, %u a column\n", LABEL_WIDTH, "", ALL_COLUMNS,
            "every d, 128 a column", panels[1].step);
    int pad = 1;
    fprintf(out, "%*s", LABEL_WIDTH, "d =");
    for (const struct panel *panel = panels; panel < panels + PANELS; panel++, pad += 2)
        for (unsigned column = 0; column < panel->columns; column += TICK_COLUMNS) {
            fprintf(out, "%*s", pad, "");
            pad = TICK_COLUMNS - fprintf(out, "%u", panel_distance(*panel, column));
        }
    fputc('\n', out);
}

static void draw_row(FILE *out, const struct panel panels[PANELS], size_t size,
                     const struct graded_row *row, bool colour)
{
    fprintf(out, "%*s", LABEL_WIDTH, size_label(size).text);
    for (const struct panel *panel = panels; panel < panels + PANELS; panel++) {
        fputs(panel == panels ? " " : "  ", out);
        for (unsigned column = 0; column < panel->columns; column++)
            if (row->noisy)
                fputc('?', out);
            else
                put_shade(out, panel_shade(*panel, row, column), colour);
    }
    fputc('\n', out);
}

void heat_map_text(FILE *out, const struct survey *survey, bool colour)
{
    const struct panel panels[PANELS] = {panel_of_all(ALL_COLUMNS),
                                         panel_close_up(survey, CLOSE_COLUMNS)};
    fputs("Time of a copy over the usual, by size and by distance d = (dst - src) mod 4096\n", out);
    for (unsigned shade = 0; shade < SHADES; shade++) {
        put_shade(out, shade, colour);
        fprintf(out, " %s   ", shade_label(shade));
    }
    fputs("? too noisy\n\n", out);

    draw_axes(out, panels);
    for (const struct findings *f = survey->findings; f < survey->findings + survey->count; f++) {
        put_terminal(out, f->sweep->routine.name);
        fputc('\n', out);
        for (size_t i = 0; i < f->sweep->row_count; i++)
            draw_row(out, panels, f->sweep->rows[i].size, &f->rows[i], colour);
    }
}
