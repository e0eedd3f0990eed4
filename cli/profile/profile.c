#include "cli/command.h"
#include "cli/fixes/environment.h"
#include "cli/profile/gaps.h"
#include "cli/profile/report.h"
#include "cli/profile/tally-file.h"
#include "cli/util/memory.h"
#include "cli/util/options.h"
#include "cli/util/output.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define PRELOAD "libsmartcopy-profile.so"

static const char help[] =
    "usage: smartcopy profile [OPTION...] -- PROGRAM [ARGUMENT...]\n"
    "Runs PROGRAM, and reports how much of its copying, reading and writing would meet the\n"
    "Zen 3 cliff, and where, and whether 'smartcopy run --prefault' would pay. Threads and\n"
    "children count. Works on any x86-64, without root.\n"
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
    if (request.save && request.output && output_collides(request.save, request.output))
        fatal("--save '%s' and --output '%s' are the same file", request.save, request.output);
    request.launch.argv = argv + optind;
    request.launch.stdout_to_stderr = request.json && !request.output;
    return request;
}

/* A closed stdout or stderr must not become a file of ours. The program still finds it closed. */
static void reserve_standard_streams(void)
{
    int fd;
    do
        fd = open("/", O_PATH | O_CLOEXEC);
    while (fd >= 0 && fd <= STDERR_FILENO);
    if (fd >= 0)
        close(fd);
}

/* Returns the program's gap. One that merely ignores the preload gets it, for its children. */
static char *add_preload(char *const *argv)
{
    struct program program;
    if (!program_inspect_line(&program, argv))
        fatal_errno("cannot run %s", *argv);
    const char *const problem =
        program_rejects_preloads(&program) ? NULL : environment_add_preload(PRELOAD);
    if (problem)
        fatal("cannot profile: %s", problem);
    char *const gap = gap_in_program(&program);
    free(program.path);
    return gap;
}

static bool report(const struct request *request, const struct findings *findings)
{
    struct output file;
    FILE *const out = request->output ? output_open(&file, request->output) : stdout;
    (request->json ? findings_print_json : findings_print_text)(out, findings);
    return !request->output || output_close_or_print(&file);
}

static bool save_histogram(const char *path, const struct findings *findings)
{
    struct histogram histogram = findings_histogram(findings);
    if (!histogram.sizes.count || !histogram.overlaps.count)
        fatal("cannot save '%s': no copies were seen", path);
    struct output file;
    histogram_write(&histogram, output_open(&file, path));
    histogram_free(&histogram);
    return output_close_or_print(&file);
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
    reserve_standard_streams();
    char *const known_gap = add_preload(request.launch.argv);
    if (known_gap) /* now, and not after an hour's run */
        warning("the profile will be incomplete: %s", known_gap);
    tally_file_create();
    supervise_begin();
    const struct outcome outcome = supervise(&request.launch);
    struct tally *const tally = tally_file_finish(any_alive(&outcome));
    struct findings *const findings = findings_make(tally, request.launch.argv, outcome, known_gap);
    supervise_end();

    /* A reader that has gone, or a limit on the size of files, must not cost both results. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    if (findings->gaps && !known_gap)
        warning("%s", findings->gaps);
    const bool reported = report(&request, findings);
    const bool saved = !request.save || save_histogram(request.save, findings);
    findings_free(findings);
    free(tally);
    free(known_gap);
    return reported && saved ? exit_status(outcome) : EXIT_TROUBLE;
}

const struct command profile_command = {
    "profile", "find out whether a program would meet the Zen 3 cliff, and where", profile};
