#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "cli/util/message.h"

struct command {
    const char *name;
    const char *summary;               /* one line of `smartcopy --help` */
    int (*run)(int argc, char **argv); /* argv[0] is the command's name */
};

extern const struct command info_command, bench_command, check_command, tune_command, run_command,
    status_command, profile_command, perf_stat_command;

#endif
