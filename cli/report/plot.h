/* A chart in SVG: panels one below another, each of labelled rows along a horizontal axis. A row
 * holds coloured spans, which make bars or a heat map. Any text may be outside text. */
#ifndef CLI_REPORT_PLOT_H
#define CLI_REPORT_PLOT_H

#include <stddef.h>

struct plot;

struct axis {
    const char *label;
    double first, step; /* the value of the first tick, and from one tick to the next */
    unsigned steps;
    double modulus; /* if set, the ticks' labels wrap at this value */
};

struct plot *plot_new(const char *title, const char *subtitle);

void plot_heading(struct plot *plot, const char *text);
void plot_legend(struct plot *plot, const char *const *names, const char *const *colours,
                 size_t count);
void plot_axis(struct plot *plot, struct axis axis, const char *rows_label);

/* Starts a row along the latest axis, with that many lanes one below another. */
void plot_row(struct plot *plot, const char *label, size_t lanes);

/* In the latest row: a span that fills its lane, and a thin line along the middle of one. */
void plot_span(struct plot *plot, size_t lane, double from, double to, const char *colour);
void plot_line(struct plot *plot, size_t lane, double from, double to);

/* Writes the file as output.h does, and frees the plot. */
void plot_save(struct plot *plot, const char *path);

#endif
