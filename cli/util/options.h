/* The command line. Whatever is wrong with it ends the command with a message. */
#ifndef CLI_UTIL_OPTIONS_H
#define CLI_UTIL_OPTIONS_H

#include <stddef.h>

/* Each reads `text`, the argument of the option `name` ("--size"). Both bounds are allowed. */
size_t option_size(const char *name, const char *text, size_t min, size_t max);  /* 4096, 4KiB */
size_t option_count(const char *name, const char *text, size_t min, size_t max); /* 1000, 1e6 */
double option_seconds(const char *name, const char *text); /* 10, 1.5s, 200ms, 5m, 1h; above 0 */

/* A line of a table that gives both the parsing and the --help of a command. */
struct flag {
    const char *name, *argument; /* "--size"; "SIZE", "[=FORM]" if optional, or NULL for a switch */
    const char *help;            /* without it, --help leaves the flag out */
    void (*take)(const struct flag *flag, const char *text); /* may be NULL */
    void *target;
    size_t min, max;
    unsigned bit;
};

/* These set the target: a bool, a string, a path that can be written, or a number as above. */
typedef void flag_fn(const struct flag *flag, const char *text);
flag_fn take_switch, take_text, take_output, take_size, take_count, take_seconds;

/* For operands: the first ends the options. Sets a char ** to the rest of argv, perhaps empty. */
flag_fn take_command;

#define JSON_FLAG(as_json)                                             \
    {                                                                  \
        "--json", NULL, "print JSON", take_switch, .target = (as_json) \
    }

/* The table ends with a flag without a name, which takes any operands. --help prints `about`, and
 * then the table. Returns the bits of the flags that were given. */
unsigned flags_parse(int argc, char **argv, const char *about, const struct flag *flags);

#endif
