/* A table that has been raced, in the report and in the chart. */
#include "cli/bench/bench.h"

#include <math.h>

/* A speed-up gets a colour when three quarters of the rounds show at least this difference. */
static const double NOTABLE = 1.05;

/* The first routine's speed-ups in all rows. */
struct lead {
    double geomean, worst;
    const char *worst_row;
};

static double row_bytes(const struct row *row)
{
    return (double)row->task.bytes / (double)row->task.calls;
}

static bool in_nanoseconds(const struct table *table)
{
    return table->suite->traits & IN_NANOSECONDS;
}

/* A cell, in the table's unit. */
static struct spread value_of(const struct table *table, const struct row *row, size_t column)
{
    const struct spread ns = row_ns(row, column);
    const double bytes = row_bytes(row);
    return in_nanoseconds(table)
               ? ns
               : (struct spread){bytes / ns.high, bytes / ns.median, bytes / ns.low};
}

/* `columns` has a bit for each. In each row the fastest of them counts. */
static struct lead lead_over(const struct table *table, unsigned columns)
{
    const struct race *const race = &table->race;
    struct lead lead = {.worst = INFINITY};
    double sum = 0;
    for (const struct row *row = race->rows; row < race->rows + race->row_count; row++) {
        double speedup = INFINITY;
        for (size_t column = 0; column < race->routine_count; column++)
            if (columns & 1U << column)
                speedup = fmin(speedup, row_speedup(row, column).median);
        sum += log(speedup);
        if (speedup < lead.worst)
            lead = (struct lead){.worst = speedup, .worst_row = row->label};
    }
    lead.geomean = exp(sum / (double)race->row_count);
    return lead;
}

static void append_speedup(struct report *cell, struct spread speedup)
{
    const enum style colour = speedup.low >= NOTABLE        ? STYLE_GOOD
                              : speedup.high <= 1 / NOTABLE ? STYLE_BAD
                                                            : STYLE_PLAIN;
    report_style(report_append(cell, " %4sx", number_label(speedup.median).text), colour);
}

/* In the text, "54.3  ±2% 1.25x". */
static void add_result(struct report *list, const struct table *table, const struct row *row,
                       size_t column)
{
    const char *const name = table->race.routines[column].name;
    const struct spread ns = row_ns(row, column), speedup = row_speedup(row, column);
    struct report *const result = report_object(list, ITEM);
    report_string(result, "routine", NULL, name);
    report_number(result, "gb_per_s", NULL, row_bytes(row) / ns.median);
    report_number(result, "ns", NULL, ns.median);
    report_number(result, "ns_q1", NULL, ns.low);
    report_number(result, "ns_q3", NULL, ns.high);
    report_number(result, "speedup", NULL, speedup.median);
    report_number(result, "speedup_q1", NULL, speedup.low);
    report_number(result, "speedup_q3", NULL, speedup.high);

    const double percent = fmin(99, round(50 * (ns.high - ns.low) / ns.median));
    struct report *const cell =
        report_figure(result, name, "%6s", number_label(value_of(table, row, column).median).text);
    report_style(report_append(cell, " %s±%.0f%%", percent < 10 ? " " : "", percent), STYLE_DIM);
    if (column)
        append_speedup(cell, speedup);
}

static void add_row(struct report *grid, const struct table *table, const struct row *row)
{
    struct report *const part = report_object(grid, ITEM);
    report_string(part, "label", NULL, row->label);
    report_figure(part, table->suite->axis, "%s", row->label);
    report_count(part, "size", NULL, (uint64_t)round(row_bytes(row)));
    if (table->suite->traits & AT_OFFSETS) {
        report_count(part, "src_offset", NULL, row->task.src);
        report_count(part, "dst_offset", NULL, row->task.dst);
    }
    struct report *const results = report_list(part, "results");
    for (size_t column = 0; column < table->race.routine_count; column++)
        add_result(results, table, row, column);
}

/* The line of geomeans, or that of the worst rows. */
static void add_closing_row(struct report *grid, const struct table *table, bool worst)
{
    struct report *const row = report_object(grid, NULL);
    report_text(row, "", "%s", worst ? "worst" : "geomean");
    for (size_t column = 0; column < table->race.routine_count; column++) {
        const struct lead lead = lead_over(table, 1U << column);
        const double speedup = worst ? lead.worst : lead.geomean;
        struct report *const cell = report_text(row, "", "%s", "");
        if (column)
            append_speedup(cell, (struct spread){speedup, speedup, speedup});
    }
}

static void add_lead(struct report *part, struct lead lead)
{
    report_number(part, "geomean", NULL, lead.geomean);
    report_number(part, "worst", NULL, lead.worst);
    report_string(part, "worst_row", NULL, lead.worst_row);
}

void table_report(struct report *list, const struct table *table)
{
    const struct race *const race = &table->race;
    struct report *const part = report_object(list, ITEM);
    report_string(part, "name", NULL, table->suite->name);
    report_string(part, "title", NULL, table->title);
    report_gap(part);
    report_append(report_style(report_note(part, "%s", table->title), STYLE_BOLD), " (%s)",
                  in_nanoseconds(table) ? "ns" : "GB/s");

    struct report *const grid = report_table(report_list(part, "rows"));
    for (size_t i = 0; i < race->row_count; i++)
        add_row(grid, table, &race->rows[i]);
    if (race->row_count > 1) {
        add_closing_row(grid, table, false);
        add_closing_row(grid, table, true);
    }

    struct report *const over_each = report_list(part, "over_each");
    for (size_t column = 1; column < race->routine_count; column++) {
        struct report *const over = report_object(over_each, ITEM);
        report_string(over, "routine", NULL, race->routines[column].name);
        add_lead(over, lead_over(table, 1U << column));
    }
    if (!table->suite->routines) {
        const struct lead lead = lead_over(table, table->peers);
        add_lead(report_object(part, "over_best_peer"), lead);
        report_note(part, "Over the best peer: geomean %.2f worst %.2f (%s)", lead.geomean,
                    lead.worst, lead.worst_row);
    }
}

/* Ticks at 1, 2 or 5 times a power of ten. */
static struct axis axis_of(const struct table *table)
{
    enum { MAX_STEPS = 8 };
    double largest = 1e-3;
    for (size_t i = 0; i < table->race.row_count; i++)
        for (size_t column = 0; column < table->race.routine_count; column++)
            largest = fmax(largest, value_of(table, &table->race.rows[i], column).high);
    const double least = largest / MAX_STEPS, power = pow(10, ceil(log10(least)));
    const double step = power / (least <= power / 5 ? 5 : least <= power / 2 ? 2 : 1);
    return (struct axis){in_nanoseconds(table) ? "ns (shorter is better)"
                                               : "GB/s (longer is better)",
                         .step = step, .steps = (unsigned)ceil(largest / step)};
}

void table_plot(const struct table *table)
{
    /* The first seven are far apart for colour-blind readers too. */
    static const char *const colours[MAX_ROUTINES] = {
        "#0072b2", "#e69f00", "#999999", "#009e73", "#cc79a7", "#56b4e9", "#d55e00",
        "#332288", "#882255", "#999933", "#117733", "#661100", "#ddcc77"};
    const struct race *const race = &table->race;
    plot_panel(table->title, axis_of(table), table->suite->axis);
    for (const struct row *row = race->rows; row < race->rows + race->row_count; row++) {
        plot_row(row->label, race->routine_count);
        for (size_t column = 0; column < race->routine_count; column++) {
            const struct spread value = value_of(table, row, column);
            plot_span(column, 0, value.median, colours[column]);
            plot_span(column, value.low, value.high, NULL);
        }
    }
    for (size_t column = 0; column < race->routine_count; column++)
        plot_key(race->routines[column].name, colours[column]);
}
