/* The command's chart, in SVG: panels one below another, each of labelled rows along a horizontal
 * axis. A row holds coloured spans, which make bars or a heat map. Any text may be outside text. */
#ifndef CLI_REPORT_PLOT_H
#define CLI_REPORT_PLOT_H

#include <stddef.h>

struct axis {
    const char *label;
    double first, step; /* the value of the first tick, and from one tick to the next */
    unsigned steps;
    double modulus; /* if set, the ticks' labels wrap at this value */
};

void plot_open(const char *path, const char *title, const char *subtitle);
void plot_panel(const char *heading, struct axis axis, const char *rows_label);

/* Adds an entry to the legend, which goes below all that is drawn so far. */
void plot_key(const char *name, const char *colour);

/* Starts a row of the latest panel, with that many lanes one below another. */
void plot_row(const char *label, size_t lanes);

/* In the latest row. It fills its lane, or without a colour is a thin line along the middle. */
void plot_span(size_t lane, double from, double to, const char *colour);

/* Writes the file as output.h does. */
void plot_close(void);

#endif
