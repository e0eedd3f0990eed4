#ifndef CLI_TUNE_RESULTS_H
#define CLI_TUNE_RESULTS_H

#include "cli/tune/tuning.h"

/* On stdout. In the text all but the line is a comment, so that the whole can be saved as an
 * environment file. */
void tuning_print(const struct tuning *tuning, bool as_json);

#endif
