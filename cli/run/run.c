/* smartcopy run: execs a program with the fixes that this machine needs. */
#include "cli/command.h"
#include "cli/host/host.h"
#include "cli/run/report.h"
#include "cli/util/message.h"
#include "cli/util/options.h"

#include <stdlib.h>
#include <unistd.h>

static const char help[] =
    "usage: smartcopy run [OPTION...] -- PROGRAM [ARG...]\n"
    "Runs an unmodified program with the fixes that this machine needs, and warns of any that\n"
    "cannot reach it. What LD_PRELOAD and GLIBC_TUNABLES already hold is kept.\n"
    "\n"
    "  --memcpy, --no-memcpy    the memcpy preload (default: on)\n"
    "  --malloc, --no-malloc    the malloc preload, which makes read() into large blocks fast\n"
    "                           (default: on where the CPU has the rep movsb cliff)\n"
    "  --tunable, --no-tunable  the glibc tunable for copies inside glibc (default: likewise)\n"
    "  --only-if-affected       change nothing on a CPU without the cliff, whatever else is set\n"
    "\n"
    "These run nothing, and PROGRAM is optional:\n"
    "  --explain                say which fixes reach PROGRAM, and why\n"
    "  --print-env              print the variables for a shell; they suit this CPU only\n"
    "  --json                   print both as JSON\n"
    "  -h, --help               print this help\n"
    "\n"
    "The exit status is the program's, or 2 if it could not be started.\n";

enum {
    FORCE_ON = 256,
    FORCE_OFF = FORCE_ON + FIX_COUNT,
    ONLY_IF_AFFECTED = FORCE_OFF + FIX_COUNT,
    EXPLAIN,
    PRINT_ENV,
    JSON
};

struct settings {
    struct request request;
    bool explain, print_env, json;
};

static struct settings parse(int argc, char **argv)
{
    static const struct option options[] = {
        {"memcpy", no_argument, NULL, FORCE_ON + FIX_MEMCPY},
        {"malloc", no_argument, NULL, FORCE_ON + FIX_MALLOC},
        {"tunable", no_argument, NULL, FORCE_ON + FIX_TUNABLE},
        {"no-memcpy", no_argument, NULL, FORCE_OFF + FIX_MEMCPY},
        {"no-malloc", no_argument, NULL, FORCE_OFF + FIX_MALLOC},
        {"no-tunable", no_argument, NULL, FORCE_OFF + FIX_TUNABLE},
        {"only-if-affected", no_argument, NULL, ONLY_IF_AFFECTED},
        {"explain", no_argument, NULL, EXPLAIN},
        {"print-env", no_argument, NULL, PRINT_ENV},
        {"json", no_argument, NULL, JSON},
        OPTIONS_END,
    };
    struct settings settings = {0};
    for (int option; (option = option_next(argc, argv, options, help)) != -1;) {
        if (option < FORCE_OFF)
            settings.request.choices[option - FORCE_ON] = CHOICE_ON;
        else if (option < ONLY_IF_AFFECTED)
            settings.request.choices[option - FORCE_OFF] = CHOICE_OFF;
        settings.request.only_if_affected |= option == ONLY_IF_AFFECTED;
        settings.explain |= option == EXPLAIN;
        settings.print_env |= option == PRINT_ENV;
        settings.json |= option == JSON;
    }
    if (settings.explain && settings.print_env && !settings.json)
        fatal("choose one of --explain and --print-env");
    return settings;
}

static void apply_and_report(const struct settings *settings, const struct program *program)
{
    struct run_variables before = run_variables_save();
    struct outcome outcomes[FIX_COUNT];
    for (enum fix fix = 0; fix < FIX_COUNT; fix++)
        outcomes[fix] = fix_apply(fix, &settings->request, &host_get()->cpu, program);

    if (!settings->explain)
        run_warn(outcomes);
    if (settings->json)
        run_print_json(outcomes, program, &before);
    else if (settings->explain)
        run_explain(outcomes, program);
    else if (settings->print_env)
        run_print_env(&before);

    for (enum fix fix = 0; fix < FIX_COUNT; fix++)
        free(outcomes[fix].obstacle);
    run_variables_free(&before);
}

static _Noreturn void cannot_run(const char *command)
{
    fatal_errno("cannot run '%s'", command);
}

static int run(int argc, char **argv)
{
    const struct settings settings = parse(argc, argv);
    char **const command = argv + optind;
    const bool reports = settings.explain || settings.print_env || settings.json;
    if (!*command && !reports)
        fatal("no program to run; see 'smartcopy run --help'");

    if (reports || !request_is_idle(&settings.request, &host_get()->cpu)) {
        struct program program = {0};
        if (*command && !program_inspect(&program, *command))
            cannot_run(*command);
        apply_and_report(&settings, *command ? &program : NULL);
        free(program.path);
    }
    if (reports)
        return EXIT_SUCCESS;
    execvp(*command, command);
    cannot_run(*command);
}

const struct command run_command = {
    "run", "run an unmodified program with the fixes that this machine needs", run};
