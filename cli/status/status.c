/* smartcopy status: which fixes are at work in a running process and its descendants. */
#include "cli/command.h"
#include "cli/host/host.h"
#include "cli/status/report.h"
#include "cli/util/memory.h"

#include <limits.h>
#include <stdlib.h>
#include <time.h>

static const char help[] =
    "usage: smartcopy status [OPTION...] PID\n"
    "Says which fixes are on in a running process and its descendants. It reads their mappings\n"
    "and memory, without stopping them. Run it as root, or some answers may be unknown.\n"
    "\n"
    "It expects the fixes that 'smartcopy run' would apply here, and takes the same options:\n"
    "  --memcpy, --tunable, --io, --prefault, --huge-heap  expect this fix too\n"
    "  --no-memcpy and so on                            do not expect it\n"
    "  --only-if-affected                               expect none on a CPU without the cliff\n"
    "  --json                                           print JSON\n"
    "  -h, --help                                       print this help\n"
    "\n"
    "Exit status: 0 if every expected fix is on in every process; 1 if one is off; 3 if none is\n"
    "off but one is unknown; 2 for no such process, or a wrong call.\n";

enum { EXIT_OFF = 1, EXIT_UNKNOWN = 3 };

struct settings {
    struct request request;
    pid_t pid;
    bool json;
};

static struct settings parse(int argc, char **argv)
{
    enum { JSON = 1 };
    static const struct option options[] = {
        REQUEST_OPTIONS, {"json", no_argument, NULL, JSON}, OPTIONS_END};
    struct settings settings = {0};
    while (optind < argc) { /* options may follow the PID */
        const int option = option_next(argc, argv, options, help);
        request_take_option(&settings.request, option);
        settings.json |= option == JSON;
        if (option != -1 || optind == argc)
            continue;
        if (settings.pid)
            option_refuse_operands(argc, argv);
        settings.pid = (pid_t)option_count("PID", argv[optind++], 1, INT_MAX);
    }
    if (!settings.pid)
        fatal("no process named; see 'smartcopy status --help'");
    return settings;
}

/* Judges each process that has not passed yet, and drops those that have exited. */
static void look(struct survey *survey, bool again)
{
    size_t kept = 0;
    survey->worst = STATE_ON;
    for (size_t i = 0; i < survey->count; i++) {
        struct judged *const judged = &survey->processes[i];
        const bool has_passed = again && judge_worst(judged, survey->expected) == STATE_ON;
        if (!has_passed && !judge_process(judged))
            continue;
        const enum fix_state worst = judge_worst(judged, survey->expected);
        survey->worst = worst > survey->worst ? worst : survey->worst;
        survey->processes[kept++] = *judged;
    }
    survey->count = kept;
}

static struct survey take_survey(const struct settings *settings)
{
    struct process *family;
    struct survey survey = {.count = process_family(settings->pid, &family),
                            .some_are_hidden = process_some_are_hidden()};
    if (!survey.count)
        fatal("there is no process %d%s", settings->pid,
              survey.some_are_hidden ? " that /proc shows to this user" : "");
    survey.processes = xcalloc(survey.count, sizeof *survey.processes);
    for (size_t i = 0; i < survey.count; i++)
        survey.processes[i].process = family[i];
    const pid_t first = family->pid;
    free(family);
    bool any_expected = false;
    for (enum fix fix = 0; fix < FIX_COUNT; fix++)
        any_expected |= survey.expected[fix] =
            request_decide(&settings->request, fix, &host_get()->cpu).wanted;

    look(&survey, false);
    if (survey.worst != STATE_ON) { /* a process that is just starting has loaded nothing yet */
        nanosleep(&(struct timespec){.tv_nsec = 100000000}, NULL);
        look(&survey, true);
    }
    if (!survey.count || survey.processes->process.pid != first) {
        free(survey.processes);
        fatal("process %d has exited", first);
    }
    if (survey.worst == STATE_ON && survey.some_are_hidden && any_expected)
        survey.worst = STATE_UNKNOWN;
    return survey;
}

static int status(int argc, char **argv)
{
    const struct settings settings = parse(argc, argv);
    const struct survey survey = take_survey(&settings);
    (settings.json ? status_print_json : status_print_text)(&survey);
    free(survey.processes);
    return survey.worst == STATE_OFF       ? EXIT_OFF
           : survey.worst == STATE_UNKNOWN ? EXIT_UNKNOWN
                                           : EXIT_SUCCESS;
}

const struct command status_command = {"status", "say which fixes are on in a running process",
                                       status};
