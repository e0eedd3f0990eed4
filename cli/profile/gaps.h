/* What a profile did not see, or could not judge. */
#ifndef CLI_PROFILE_GAPS_H
#define CLI_PROFILE_GAPS_H

#include "cli/host/program.h"
#include "cli/profile/findings.h"

/* What keeps a program's own calls from the profiler, for the caller to free; or NULL. */
char *gap_in_program(const struct program *program);

/* Each of these adds to findings->gaps, and returns whether it did. */

/* For calls that went uncounted, and so may be of any kind. `known` is a gap that was found
 * beforehand, or NULL. */
bool gaps_add_unseen(struct findings *findings, const char *known);

/* For copies that a library makes by itself. */
bool gaps_add_hidden_copies(struct findings *findings);

/* For bytes of this kind whose distance is not known. */
bool gaps_add_unjudged(struct findings *findings, enum kind kind);

#endif
