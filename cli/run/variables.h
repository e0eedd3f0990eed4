/* The variables that the fixes edit, as `smartcopy run` prints them. */
#ifndef CLI_RUN_VARIABLES_H
#define CLI_RUN_VARIABLES_H

#include "cli/report/report.h"

/* Call it before the first edit. */
void variables_remember(void);

enum form { FORM_SHELL, FORM_PLAIN };
void variables_print(enum form form);

/* Adds the member "environment". */
void variables_report(struct report *report);

#endif
