/* What the survey found, on stdout: for people, or as JSON. */
#ifndef CLI_CHECK_REPORT_H
#define CLI_CHECK_REPORT_H

#include "cli/measure/analysis.h"

void print_survey(const struct survey *survey);
void print_survey_json(const struct survey *survey);

#endif
