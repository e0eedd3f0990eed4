/* Runs the program and waits for it, passing signals on. */
#ifndef CLI_PROFILE_SUPERVISE_H
#define CLI_PROFILE_SUPERVISE_H

#include "cli/host/process.h"

struct launch {
    char **argv;
    double duration; /* seconds, or 0 to wait for the program's end */
    bool stdout_to_stderr;
};

struct outcome {
    pid_t pid;
    bool ended;          /* the program itself, and then... */
    int status;          /* ...this is as from waitpid */
    bool others_live_on; /* than the program, when that has ended */
    double seconds;
    struct usage usage;
};

static inline bool any_alive(const struct outcome *outcome)
{
    return !outcome->ended || outcome->others_live_on;
}

/* The program's, as a shell gives it; 0 while it runs. */
int exit_status_of(const struct outcome *outcome);

/* From here on no signal ends us, since that would read as the program's end. One that comes before
 * or during the run is passed to the program. */
void supervise_begin(void);

/* Runs it in our environment. Ends the command if it cannot be started. */
struct outcome supervise(const struct launch *launch);

/* The report may wait for its reader. From here on, a request to stop is an exit with EXIT_TROUBLE.
 */
void supervise_end(void);

#endif
