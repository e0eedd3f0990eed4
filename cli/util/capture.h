/* Runs a program for what it prints. */
#ifndef CLI_UTIL_CAPTURE_H
#define CLI_UTIL_CAPTURE_H

/* Finds argv[0] on PATH, runs it in our environment and waits for it. Returns its stdout and stderr
 * as one string to free, with *status as from waitpid; or NULL with errno if it did not start. */
char *capture(const char *const argv[], int *status);

#endif
