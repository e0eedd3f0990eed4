/* The command line. Whatever is wrong with it ends the command with a message. */
#ifndef CLI_UTIL_OPTIONS_H
#define CLI_UTIL_OPTIONS_H

#include <getopt.h>
#include <stddef.h>

/* Every table of options ends with this. Give the others any `val` above 0 but 'h', '?' and ':'. */
#define OPTIONS_END                   \
    {"help", no_argument, NULL, 'h'}, \
    {                                 \
        NULL, 0, NULL, 0              \
    }

/* The next option's `val`, with its argument in optarg; -1 at "--" or at the first operand, which
 * is then argv[optind]. Answers -h and --help by printing `help` and exiting. */
int option_next(int argc, char **argv, const struct option *options, const char *help);

/* For a command that takes no operand, after the last option. */
void option_refuse_operands(int argc, char **argv);

/* Each reads `text`, the argument of the option `name` ("--size"). Both bounds are allowed. */
size_t option_size(const char *name, const char *text, size_t min, size_t max);  /* 4096, 4KiB */
size_t option_count(const char *name, const char *text, size_t min, size_t max); /* 1000, 1e6 */
double option_seconds(const char *name, const char *text); /* 10, 1.5s, 200ms, 5m, 1h; above 0 */

#endif
