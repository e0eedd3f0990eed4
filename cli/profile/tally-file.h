/* The command's end of the tally. A failure ends the command. */
#ifndef CLI_PROFILE_TALLY_FILE_H
#define CLI_PROFILE_TALLY_FILE_H

#include "preload/profile/tally.h"

/* Creates it and names it in our environment. It is in no folder, so it ends with its last user. */
void tally_file_create(void);

/* Tells any processes that are `still_running` to stop counting. Returns a copy to
 * free, which may hold any bytes: the program could write to it. */
struct tally *tally_file_finish(bool still_running);

#endif
