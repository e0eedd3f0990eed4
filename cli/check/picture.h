/* The heat map: one line a size, with two panels, one of all distances and one close up. */
#ifndef CLI_CHECK_PICTURE_H
#define CLI_CHECK_PICTURE_H

#include "cli/check/survey.h"

#include <stdio.h>

void heat_map_text(FILE *out, const struct survey *survey, bool colour);
void heat_map_svg(FILE *out, const struct survey *survey, const char *cpu_title);

/* The rest is what the two drawings share. */

enum { SHADES = 5 };

/* Each shade starts at twice the slowdown of the one before: "under 2x", "2-4x" and so on. */
const char *shade_label(unsigned shade);

/* `columns` columns of `step` distances each, from `first`. */
struct panel {
    unsigned first, step, columns;
};

struct panel panel_of_all(unsigned columns);

/* Holds the window that matters most or, if there is none, the place of the known one. */
struct panel panel_close_up(const struct survey *survey, unsigned columns);

unsigned panel_distance(struct panel panel, unsigned column);

/* The shade of the slowest distance in a column, so that no window is too narrow to show. */
unsigned panel_shade(struct panel panel, const struct graded_row *row, unsigned column);

#endif
