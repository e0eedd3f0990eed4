/* Running processes, as /proc lists them. */
#ifndef CLI_STATUS_PROCESS_H
#define CLI_STATUS_PROCESS_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

struct process {
    pid_t pid, parent;
    unsigned long long started; /* tells it from a later process with the same id */
    char name[64];              /* outside text */
};

/* The process that has `id`, or a thread with that id, and then its descendants, each after its
 * parent. Leaves out this command. Returns their number, or 0; the caller frees *family. */
size_t process_family(pid_t id, struct process **family);

/* Whether /proc is mounted so that some descendants may be missing from that. */
bool process_some_are_hidden(void);

/* The folder in /proc of one of its live threads, for the caller to free; NULL once all have
 * exited. The process's own folder would not do: it is empty after the first thread exits. This
 * brings the name up to date. */
char *process_folder(struct process *process);

/* Opens FOLDER/NAME for reading. */
FILE *process_open(const char *folder, const char *name);

#endif
