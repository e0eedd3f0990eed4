/* smartcopy status: which fixes are at work in a running process and its descendants. */
#include "cli/command.h"
#include "cli/host/host.h"
#include "cli/status/observe.h"
#include "cli/util/memory.h"

#include <limits.h>
#include <stdlib.h>
#include <time.h>

static const char help[] =
    "usage: smartcopy status [OPTION...] PID\n"
    "Says which fixes are on in a running process and its descendants. It reads their mappings\n"
    "and memory, without stopping them. Run it as root, or some answers may be unknown.\n"
    "It expects the fixes that 'smartcopy run' would apply with the same options, which have\n"
    "--no- forms.\n"
    "Exit status: 0 if every expected fix is on in every process; 1 if one is off; 3 if none is\n"
    "off but one is unknown; 2 for no such process, or a wrong call.\n";

enum { EXIT_OFF = 1, EXIT_UNKNOWN = 3 };

struct settings {
    struct request request;
    pid_t pid;
    bool json;
};

static void take_pid(const struct flag *flag, const char *text)
{
    pid_t *const pid = flag->target;
    if (*pid)
        fatal("unexpected argument '%s'; see 'smartcopy status --help'", text);
    *pid = (pid_t)option_count("PID", text, 1, INT_MAX);
}

static struct settings parse(int argc, char **argv)
{
    struct settings settings = {0};
    const struct flag flags[] = {REQUEST_FLAGS(&settings.request),
                                 JSON_FLAG(&settings.json),
                                 {.take = take_pid, .target = &settings.pid}};
    flags_parse(argc, argv, help, flags);
    if (!settings.pid)
        fatal("no process named; see 'smartcopy status --help'");
    return settings;
}

struct observed {
    struct process process;
    struct verdict verdicts[FIX_COUNT];
};

struct survey {
    bool expected[FIX_COUNT];
    size_t count;
    struct observed *processes;
    bool some_are_hidden;
    enum state worst; /* on, unknown or off: of the expected fixes, in all the processes */
};

static enum state worst_in(const struct observed *observed, const struct survey *survey)
{
    enum state worst = STATE_ON;
    for (enum fix fix = 0; fix < FIX_COUNT; fix++) {
        const enum state state = observed->verdicts[fix].state;
        if (survey->expected[fix] && state >= STATE_UNKNOWN && state > worst)
            worst = state;
    }
    return worst;
}

/* Observes each process that has not passed yet, and drops those that have exited. */
static void look(struct survey *survey, bool again)
{
    size_t kept = 0;
    survey->worst = STATE_ON;
    for (size_t i = 0; i < survey->count; i++) {
        struct observed *const observed = &survey->processes[i];
        const bool has_passed = again && worst_in(observed, survey) == STATE_ON;
        if (!has_passed && !observe(observed->verdicts, &observed->process))
            continue;
        const enum state worst = worst_in(observed, survey);
        survey->worst = worst > survey->worst ? worst : survey->worst;
        survey->processes[kept++] = *observed;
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
    survey.processes = lasting(survey.count * sizeof *survey.processes);
    for (size_t i = 0; i < survey.count; i++)
        survey.processes[i].process = family[i];
    bool any_expected = false;
    for (enum fix fix = 0; fix < FIX_COUNT; fix++)
        any_expected |= survey.expected[fix] =
            request_decide(&settings->request, fix, &host_get()->cpu).wanted;

    look(&survey, false);
    if (survey.worst != STATE_ON) { /* a process that is just starting has loaded nothing yet */
        nanosleep(&(struct timespec){.tv_nsec = 100000000}, NULL);
        look(&survey, true);
    }
    if (!survey.count || survey.processes->process.pid != family->pid)
        fatal("process %d has exited", family->pid);
    if (survey.worst == STATE_ON && survey.some_are_hidden && any_expected)
        survey.worst = STATE_UNKNOWN;
    return survey;
}

static const struct {
    const char *name;
    enum style style;
    const char *conclusion;
} states[] = {[STATE_ON] = {"on", STYLE_GOOD, "None is missing."},
              [STATE_LINKED] = {"on", STYLE_GOOD, NULL},
              [STATE_UNNEEDED] = {"unneeded", STYLE_GOOD, NULL},
              [STATE_UNKNOWN] = {"unknown", STYLE_WARN, "Whether all are on is unknown."},
              [STATE_OFF] = {"off", STYLE_BAD, "Not all are on."}};

static void report_process(struct report *row, const struct observed *observed,
                           const bool expected[FIX_COUNT])
{
    report_count(row, "pid", "PID", (uint64_t)observed->process.pid);
    report_count(row, "parent", "parent", (uint64_t)observed->process.parent);
    report_string(row, "name", "name", observed->process.name);
    struct report *const fixes = report_object(row, "fixes");
    for (enum fix fix = 0; fix < FIX_COUNT; fix++) {
        const struct verdict *const verdict = &observed->verdicts[fix];
        const char *const key = fix_facts[fix].key;
        struct report *const entry = report_object(fixes, key);
        report_style(report_string(entry, "status", key, states[verdict->state].name),
                     expected[fix] ? states[verdict->state].style : STYLE_DIM);
        report_string(entry, "reason", NULL, *verdict->reason ? verdict->reason : NULL);
    }
}

/* Neighbours with the same reason share a line, as a server's workers will. */
static void report_reasons(struct report *report, const struct survey *survey, enum fix fix)
{
    for (size_t i = 0, next; i < survey->count; i = next) {
        const struct verdict *const verdict = &survey->processes[i].verdicts[fix];
        for (next = i + 1; next < survey->count; next++)
            if (strcmp(survey->processes[next].verdicts[fix].reason, verdict->reason) != 0)
                break;
        if (!*verdict->reason || (!survey->expected[fix] && verdict->state > STATE_LINKED))
            continue;
        struct report *const note =
            report_note(report, "%s is %s in %d", fix_facts[fix].key, states[verdict->state].name,
                        survey->processes[i].process.pid);
        if (next > i + 1)
            report_append(note, " and the next %zu", next - i - 1);
        report_append(note, ": %s", verdict->reason);
    }
}

static void report_conclusion(struct report *report, const struct survey *survey)
{
    const char *expected[FIX_COUNT];
    size_t count = 0;
    struct report *const note = report_note(report, "Expected: ");
    for (enum fix fix = 0; fix < FIX_COUNT; fix++)
        if (survey->expected[fix]) {
            report_append(note, "%s%s", count ? ", " : "", fix_facts[fix].key);
            expected[count++] = fix_facts[fix].key;
        }
    if (count)
        report_style(
            report_append(report_append(note, ". "), "%s", states[survey->worst].conclusion),
            states[survey->worst].style);
    else
        report_reword(note, "No fix is expected.");
    report_strings(report, "expected", NULL, expected, count);
    report_string(report, "status", NULL, states[survey->worst].name);
}

static void print_survey(const struct survey *survey, bool as_json)
{
    struct report *const report = report_new();
    if (as_json)
        host_report(report);
    struct report *const table = report_table(report_list(report, "processes"));
    for (size_t i = 0; i < survey->count; i++)
        report_process(report_object(table, ITEM), &survey->processes[i], survey->expected);
    report_gap(report);
    for (enum fix fix = 0; fix < FIX_COUNT; fix++)
        report_reasons(report, survey, fix);
    report_bool(report, "complete", NULL, !survey->some_are_hidden);
    if (survey->some_are_hidden)
        report_note(report, "/proc hides other users' processes, so descendants may be missing; "
                            "ask as root");
    report_conclusion(report, survey);
    report_finish(report, stdout, as_json);
}

static int status(int argc, char **argv)
{
    const struct settings settings = parse(argc, argv);
    const struct survey survey = take_survey(&settings);
    print_survey(&survey, settings.json);
    return survey.worst == STATE_OFF       ? EXIT_OFF
           : survey.worst == STATE_UNKNOWN ? EXIT_UNKNOWN
                                           : EXIT_SUCCESS;
}

const struct command status_command = {"status", "say which fixes are on in a running process",
                                       status};
