/* Tells a signal that was sent to us alone from one that was sent to our whole process group. Linux
 * does not say, so a child stays in the group and reports what it receives. */
#ifndef CLI_PROFILE_WITNESS_H
#define CLI_PROFILE_WITNESS_H

#include <signal.h>
#include <stdbool.h>

/* The signals to ask about must be blocked. */
void witness_start(void);

/* Waits for its end. Does nothing if it is not running. */
void witness_stop(void);

/* Whether the group got `signal`, which we have just taken. A no takes a tenth of a second. */
bool witness_confirms(const siginfo_t *signal);

#endif
