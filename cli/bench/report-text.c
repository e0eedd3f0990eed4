#include "cli/bench/bench.h"
#include "cli/measure/setup.h"
#include "cli/util/escape.h"
#include "cli/util/terminal.h"
#include "cli/util/units.h"

#include <math.h>

/* A figure is "54.3  ±2%", and a speed-up " 1.25x". Columns past the page start a new band. */
enum { PAGE_WIDTH = 100, FIGURE_WIDTH = 11, SPEEDUP_WIDTH = 6, GAP = 2 };

/* A speed-up gets a colour when three quarters of the rounds show at least this difference. */
static const double NOTABLE = 1.05;

void report_text_preamble(const struct bench *bench)
{
    setup_print();
    printf("Medians of %zu interleaved round%s, ± half the interquartile range.\n"
           "2.00x: the first column is twice as fast as this one.\n",
           bench->rounds, bench->rounds == 1 ? "" : "s");
    fflush(stdout);
}

static int widest(int a, int b)
{
    return a > b ? a : b;
}

static int label_width(const struct table *table)
{
    int width = widest(terminal_width(table->axis), terminal_width("geomean"));
    for (size_t row = 0; row < table->row_count; row++)
        width = widest(width, terminal_width(table->rows[row].label));
    return width;
}

static int cell_width(size_t column)
{
    return FIGURE_WIDTH + (column ? SPEEDUP_WIDTH : 0);
}

static int column_width(const struct table *table, size_t column)
{
    return widest(cell_width(column), terminal_width(table->columns.routines[column].name)) + GAP;
}

static void put_right(const char *text, int width)
{
    printf("%*s", width - terminal_width(text), "");
    put_terminal(stdout, text);
}

static void put_speedup(struct spread speedup, int width)
{
    const enum style colour = speedup.low >= NOTABLE        ? STYLE_GOOD
                              : speedup.high <= 1 / NOTABLE ? STYLE_BAD
                                                            : STYLE_PLAIN;
    printf("%s%*sx%s", style(colour), width - 1, number_label(speedup.median).text,
           style(STYLE_PLAIN));
}

static void put_cell(const struct table *table, size_t row, size_t column)
{
    const double percent = fmin(99, round(100 * spread_share(row_ns(&table->rows[row], column))));
    put_right(number_label(table_value(table, row, column).median).text,
              column_width(table, column) - cell_width(column) + FIGURE_WIDTH -
                  terminal_width(" ±99%"));
    printf(" %s%s±%.0f%%%s", style(STYLE_DIM), percent < 10 ? " " : "", percent,
           style(STYLE_PLAIN));
    if (column)
        put_speedup(row_speedup(&table->rows[row], column), SPEEDUP_WIDTH);
}

/* The line of geomeans, or that of the worst rows. */
static void put_leads(const struct table *table, size_t first, size_t end, bool worst)
{
    put_right(worst ? "worst" : "geomean", label_width(table));
    for (size_t column = first; column < end; column++) {
        const struct lead lead = table_lead(table, column);
        const double speedup = worst ? lead.worst : lead.geomean;
        if (column)
            put_speedup((struct spread){speedup, speedup, speedup}, column_width(table, column));
        else
            put_right("", column_width(table, column));
    }
    putchar('\n');
}

/* The columns from `first` up to, but without, `end`. */
static void put_band(const struct table *table, size_t first, size_t end)
{
    const int width = label_width(table);
    put_right(table->axis, width);
    for (size_t column = first; column < end; column++)
        put_right(table->columns.routines[column].name, column_width(table, column));
    putchar('\n');
    for (size_t row = 0; row < table->row_count; row++) {
        put_right(table->rows[row].label, width);
        for (size_t column = first; column < end; column++)
            put_cell(table, row, column);
        putchar('\n');
    }
    if (table->row_count < 2)
        return;
    put_leads(table, first, end, false);
    put_leads(table, first, end, true);
}

void report_text_table(const struct table *table)
{
    printf("\n%s%s%s (%s)\n", style(STYLE_BOLD), table->title, style(STYLE_PLAIN),
           table->unit == UNIT_NANOSECONDS ? "ns" : "GB/s");
    for (size_t first = 0, end = 0; first < table->columns.count; first = end) {
        int width = label_width(table) + column_width(table, end++);
        while (end < table->columns.count && width + column_width(table, end) <= PAGE_WIDTH)
            width += column_width(table, end++);
        put_band(table, first, end);
    }
    if (table->has_peers) {
        const struct lead lead = table_lead(table, BEST_PEER);
        printf("Over the best peer: geomean %.2f worst %.2f (", lead.geomean, lead.worst);
        put_terminal(stdout, lead.worst_row);
        puts(")");
    }
    fflush(stdout);
}
