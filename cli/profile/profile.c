#include "cli/command.h"
#include "cli/launch/environment.h"
#include "cli/launch/program.h"
#include "cli/profile/report.h"
#include "cli/profile/tally-file.h"
#include "cli/util/memory.h"
#include "cli/util/options.h"
#include "cli/util/output.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#define PRELOAD "libsmartcopy-profile.so"

static const char help[] =
    "usage: smartcopy profile [OPTION...] -- PROGRAM [ARGUMENT...]\n"
    "Runs PROGRAM, and reports how much of its copying, reading and writing would meet the\n"
    "Zen 3 cliff, and where. Threads and children count. Works on any x86-64, without root.\n"
    "\n"
    "  --duration TIME  report after TIME (10, 500ms, 5m) and leave the program running\n"
    "  --save FILE      save the histogram of copy sizes, for 'smartcopy bench --sizes FILE'\n"
    "  --output FILE    write the report to FILE, and leave stdout to the program\n"
    "  --json           report in JSON; without --output, the program's stdout goes to stderr\n"
    "  -h, --help       print this help\n"
    "\n"
    "Exits as the program did (128 + N for signal N), with 0 if it is still running, or with 2\n"
    "when the profile itself fails.\n";

struct request {
    struct launch launch;
    const char *save, *output;
    bool json;
};

static struct request parse_request(int argc, char **argv)
{
    enum { DURATION = 1, SAVE, OUTPUT, JSON };
    static const struct option options[] = {{"duration", required_argument, NULL, DURATION},
                                            {"save", required_argument, NULL, SAVE},
                                            {"output", required_argument, NULL, OUTPUT},
                                            {"json", no_argument, NULL, JSON},
                                            OPTIONS_END};
    struct request request = {0};
    for (int option; (option = option_next(argc, argv, options, help)) != -1;) {
        if (option == DURATION)
            request.launch.duration = option_seconds("--duration", optarg);
        else if (option == SAVE)
            output_check(request.save = optarg);
        else if (option == OUTPUT)
            output_check(request.output = optarg);
        else
            request.json = true;
    }
    if (optind == argc)
        fatal("profile needs a program: smartcopy profile [OPTION...] -- PROGRAM [ARGUMENT...]");
    if (request.save && request.output && strcmp(request.save, request.output) == 0)
        fatal("--save and --output both name '%s'", request.save);
    request.launch.argv = argv + optind;
    request.launch.stdout_to_stderr = request.json && !request.output;
    return request;
}

/* What keeps the program's own calls from a preload, or NULL. */
static char *describe_obstacle(const struct program *program)
{
    const char *reason = program_ignores_preloads(program);
    if (!reason && program->image.is_go)
        reason = "is written in Go, whose runtime copies, reads and writes by itself";
    if (!reason && program->image.own_memcpy)
        reason = "copies with a routine of its own";
    return reason ? xasprintf("the profile is incomplete: %s %s", program->path, reason) : NULL;
}

/* Returns the obstacle. A program that merely ignores the preload gets it, for its children. */
static char *add_preload(const char *command)
{
    struct program program;
    if (!program_inspect(&program, command))
        fatal_errno("cannot run %s", command);
    const char *const problem =
        program_rejects_preloads(&program) ? NULL : environment_add_preload(PRELOAD);
    if (problem)
        fatal("cannot profile: %s", problem);
    char *const obstacle = describe_obstacle(&program);
    free(program.path);
    return obstacle;
}

static void report(const struct request *request, const struct findings *findings)
{
    struct output file;
    FILE *const out = request->output ? output_open(&file, request->output) : stdout;
    (request->json ? findings_print_json : findings_print_text)(out, findings);
    if (request->output)
        output_close(&file);
}

static void save_histogram(const char *path, const struct findings *findings)
{
    struct histogram histogram = findings_histogram(findings);
    if (!histogram.sizes.count || !histogram.overlaps.count)
        fatal("cannot save '%s': no copies were seen", path);
    struct output file;
    histogram_write(&histogram, output_open(&file, path));
    output_close(&file);
    histogram_free(&histogram);
}

static int exit_status(struct outcome outcome)
{
    if (!outcome.ended)
        return EXIT_SUCCESS;
    return WIFSIGNALED(outcome.status) ? 128 + WTERMSIG(outcome.status)
                                       : WEXITSTATUS(outcome.status);
}

static int profile(int argc, char **argv)
{
    const struct request request = parse_request(argc, argv);
    char *const obstacle = add_preload(request.launch.argv[0]);
    if (obstacle) /* now, and not after an hour's run */
        warning("%s", obstacle);
    supervise_begin();
    tally_file_create();
    const struct outcome outcome = supervise(&request.launch);
    struct tally *const tally = tally_file_finish();
    supervise_end();

    struct findings *const findings = findings_make(tally, request.launch.argv, outcome, obstacle);
    if (findings->gap && !obstacle)
        warning("%s", findings->gap);
    signal(SIGPIPE, SIG_IGN); /* a reader that has gone must not cost the histogram too */
    report(&request, findings);
    if (request.save)
        save_histogram(request.save, findings);
    findings_free(findings);
    free(tally);
    free(obstacle);
    return exit_status(outcome);
}

const struct command profile_command = {
    "profile", "find out whether a program would meet the Zen 3 cliff, and where", profile};
