#include "config.h"

#include "cli/command.h"
#include "cli/util/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static const struct command *const commands[] = {
    &info_command,   &check_command,   &bench_command,     &run_command,
    &status_command, &profile_command, &perf_stat_command, &tune_command,
};

static void print_usage(FILE *out)
{
    fputs("usage: smartcopy COMMAND [OPTION...]\n"
          "Finds, measures and avoids slow memory copies.\n\n",
          out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(out, "  %-11s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\n'smartcopy COMMAND --help' describes a command, and 'smartcopy --version' the "
          "release.\n",
          out);
}

static const struct command *command_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcasecmp(commands[i]->name, name) == 0)
            return commands[i];
    fatal("unknown %s '%s'; 'smartcopy --help' lists the commands",
          *name == '-' ? "option" : "command", name);
}

/* At exit, so that a result that never reached its file is a failure however the command ends. */
static void check_stdout(void)
{
    if (fflush(stdout) != 0)
        perror("smartcopy: cannot write to standard output");
    else if (ferror(stdout))
        fputs("smartcopy: cannot write to standard output\n", stderr);
    else
        return;
    _exit(EXIT_TROUBLE);
}

int main(int argc, char **argv)
{
    atexit(check_stdout);
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_TROUBLE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts(PACKAGE_STRING);
        return EXIT_SUCCESS;
    }
    if (strcmp(argv[1], "--help") != 0 && strcmp(argv[1], "-h") != 0 &&
        strcmp(argv[1], "help") != 0)
        return command_named(argv[1])->run(argc - 1, argv + 1);
    if (argc == 2) {
        print_usage(stdout);
        return EXIT_SUCCESS;
    }
    char help[] = "--help";
    return command_named(argv[2])->run(2, (char *[]){argv[2], help, NULL});
}
