/* The findings, for people and for programs. */
#ifndef CLI_PROFILE_REPORT_H
#define CLI_PROFILE_REPORT_H

#include "cli/profile/findings.h"

#include <stdio.h>

/* What no profile can see, up to a NULL. */
extern const char *const blind_spots[];

void findings_print_text(FILE *out, const struct findings *findings);
void findings_print_json(FILE *out, const struct findings *findings);

#endif
