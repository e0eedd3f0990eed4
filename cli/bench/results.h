/* A table that has been raced, in the report and in the chart. */
#ifndef CLI_BENCH_RESULTS_H
#define CLI_BENCH_RESULTS_H

#include "cli/bench/suites.h"
#include "cli/report/plot.h"
#include "cli/report/report.h"

/* Returns the part that it adds to `list`. */
struct report *table_report(struct report *list, const struct table *table);

void table_plot(struct plot *plot, const struct table *table);

#endif
