/* Running processes, as /proc lists them. */
#ifndef CLI_HOST_PROCESS_H
#define CLI_HOST_PROCESS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

/* By Linux's account, which includes the children that were waited for. */
struct usage {
    double cpu_seconds;
    uint64_t faults;
    uint64_t io_bytes; /* read and written; 0 where Linux does not tell */
};

struct process {
    pid_t pid, parent;          /* as this /proc numbers them, which getpid need not */
    unsigned long long started; /* tells it from a later process with the same id */
    char name[64];              /* outside text */
    unsigned long long faults, ticks;
    bool is_exiting;
};

/* All zero without /proc. */
struct process process_self(void);

/* Of our descendants that have ended, and with `living` of the others too. */
struct usage process_usage_below(bool living);

/* The process that has `id`, or a thread with that id, and then its descendants, each after its
 * parent. Leaves out this command. Returns their number, or 0. */
size_t process_family(pid_t id, struct process **family);

/* Whether /proc is mounted so that some descendants may be missing from that. */
bool process_some_are_hidden(void);

/* The folder in /proc of one of its live threads; NULL once all have exited. The process's own
 * folder would not do: it is empty after the first thread exits. This brings the name up to date.
 */
const char *process_folder(struct process *process);

/* Opens FOLDER/NAME for reading. */
FILE *process_open(const char *folder, const char *name);

#endif
