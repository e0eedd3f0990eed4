/* What the charts are drawn with. Lengths are in pixels, and `text` may be outside text. */
#ifndef CLI_MEASURE_SVG_H
#define CLI_MEASURE_SVG_H

#include <stdio.h>

void svg_begin(FILE *out, double width, double height, const char *title);
void svg_end(FILE *out);

/* `classes` has any of: middle, end (where x lies in the text); small, bold, heading, title. */
void svg_text(FILE *out, double x, double y, const char *classes, const char *text);
void svg_upright_text(FILE *out, double x, double y, const char *classes, const char *text);

void svg_box(FILE *out, double x, double y, double width, double height, const char *colour);

#endif
