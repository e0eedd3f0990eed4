/* The heat map: a line for each size, and two panels, one of all distances and one close up. */
#ifndef CLI_CHECK_HEAT_MAP_H
#define CLI_CHECK_HEAT_MAP_H

#include "cli/check/survey.h"
#include "cli/report/plot.h"
#include "cli/report/report.h"

/* In 79 columns of ASCII. The characters alone carry the meaning. */
void heat_map_report(struct report *report, const struct survey *survey);

struct plot *heat_map_plot(const struct survey *survey, const char *cpu_title);

#endif
