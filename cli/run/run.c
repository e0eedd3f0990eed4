/* smartcopy run: execs a program with the fixes that this machine needs. */
#include "cli/command.h"
#include "cli/host/host.h"
#include "cli/run/report.h"
#include "cli/util/message.h"
#include "cli/util/options.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static const char help[] =
    "usage: smartcopy run [OPTION...] -- PROGRAM [ARG...]\n"
    "Runs an unmodified program with the fixes that this machine needs, and warns of any that\n"
    "cannot reach it. What the environment already holds is kept.\n"
    "\n"
    "  --memcpy, --no-memcpy      faster memcpy, memmove and memset (default: on)\n"
    "  --tunable, --no-tunable    keep copies inside glibc off the rep movsb cliff\n"
    "                             (default: on where the CPU has the cliff)\n"
    "  --io, --no-io              keep large reads off the cliff (default: likewise)\n"
    "  --prefault, --no-prefault  fewer page faults in large copies, fills and file reads\n"
    "                             (default: off; it adds system calls, which a sandbox may "
    "forbid)\n"
    "  --huge-heap, --no-huge-heap  put glibc's malloc on huge pages (default: off)\n"
    "  --only-if-affected         change nothing on a CPU without the cliff, whatever else is set\n"
    "\n"
    "These run nothing, and PROGRAM is optional:\n"
    "  --explain                  say which fixes reach PROGRAM, and why\n"
    "  --print-env[=FORM]         print the variables, which suit this CPU only. FORM is 'shell'\n"
    "                             (the default), or 'plain' for KEY=value lines\n"
    "  --json                     print both as JSON\n"
    "  -h, --help                 print this help\n"
    "\n"
    "The exit status is the program's, or 2 if it could not be started.\n"
    "'smartcopy status PID' tells whether the fixes are on in a running program.\n";

struct settings {
    struct request request;
    bool explain, print_env, json;
    enum env_form form;
};

static bool is_form(const char *name)
{
    return strcasecmp(name, "shell") == 0 || strcasecmp(name, "plain") == 0;
}

static enum env_form form_named(const char *name)
{
    if (name && !is_form(name))
        fatal("--print-env: '%s' is neither 'shell' nor 'plain'", name);
    return name && strcasecmp(name, "plain") == 0 ? FORM_PLAIN : FORM_SHELL;
}

static struct settings parse(int argc, char **argv)
{
    enum { EXPLAIN = 1, PRINT_ENV, JSON };
    static const struct option options[] = {
        REQUEST_OPTIONS,
        {"explain", no_argument, NULL, EXPLAIN},
        {"print-env", optional_argument, NULL, PRINT_ENV},
        {"json", no_argument, NULL, JSON},
        OPTIONS_END,
    };
    struct settings settings = {0};
    for (int option; (option = option_next(argc, argv, options, help)) != -1;) {
        request_take_option(&settings.request, option);
        settings.explain |= option == EXPLAIN;
        settings.print_env |= option == PRINT_ENV;
        settings.json |= option == JSON;
        if (option == PRINT_ENV)
            settings.form = form_named(optarg);
    }
    if (settings.print_env && optind < argc && strcmp(argv[optind - 1], "--") != 0 &&
        is_form(argv[optind]))
        fatal("the form needs an equals sign: --print-env=%s", argv[optind]);
    if (settings.explain && settings.print_env && !settings.json)
        fatal("choose one of --explain and --print-env");
    return settings;
}

static void apply_and_report(const struct settings *settings, const struct program *program)
{
    struct run_variables before = run_variables_save();
    struct fix_outcome outcomes[FIX_COUNT];
    fixes_apply(&settings->request, &host_get()->cpu, program, outcomes);

    if (!settings->explain)
        run_warn(outcomes);
    if (settings->json)
        run_print_json(outcomes, program, &before);
    else if (settings->explain)
        run_explain(outcomes, program);
    else if (settings->print_env)
        run_print_env(&before, settings->form);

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
        if (*command && !program_inspect_line(&program, command))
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
