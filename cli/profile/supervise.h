/* Runs the program and waits for it, passing signals on. */
#ifndef CLI_PROFILE_SUPERVISE_H
#define CLI_PROFILE_SUPERVISE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct launch {
    char *const *argv;
    double duration; /* seconds, or 0 to wait for the program's end */
    bool stdout_to_stderr;
};

struct outcome {
    pid_t pid;
    bool ended;          /* the program itself, and then... */
    int status;          /* ...this is as from waitpid */
    bool others_live_on; /* than the program, when that has ended */
    bool timed;          /* by a duration, and not by the end of the program */
    double seconds;
    double busy_seconds; /* the same, or the processes' CPU time if that is known to be less */
    uint64_t io_bytes;   /* read and written by Linux's account, at least */
};

static inline bool any_alive(const struct outcome *outcome)
{
    return !outcome->ended || outcome->others_live_on;
}

/* Between these a signal that would end us waits to be passed to the program, so that we live to
 * report. */
void supervise_begin(void);
void supervise_end(void);

/* Runs it in our environment. Ends the command if it cannot be started. */
struct outcome supervise(const struct launch *launch);

#endif
