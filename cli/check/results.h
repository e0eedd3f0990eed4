#ifndef CLI_CHECK_RESULTS_H
#define CLI_CHECK_RESULTS_H

#include "cli/check/survey.h"
#include "cli/report/report.h"

/* The samples are many, and only the JSON shows them. */
struct report *survey_report(const struct survey *survey, bool with_samples);

#endif
