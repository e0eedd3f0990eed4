/* smartcopy run: execs a program with the fixes that this machine needs. */
#include "cli/command.h"
#include "cli/fixes/apply.h"
#include "cli/fixes/sandbox.h"
#include "cli/host/host.h"
#include "cli/run/variables.h"
#include "cli/util/memory.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

static const char help[] =
    "usage: smartcopy run [OPTION...] -- PROGRAM [ARG...]\n"
    "Runs an unmodified program with the fixes that this machine needs, and warns of any that\n"
    "cannot reach it. What the environment already holds is kept. Each fix has a --no- form.\n"
    "The exit status is the program's, or 2 if it could not be started. 'smartcopy status PID'\n"
    "tells whether the fixes are on in a running program.\n";

struct settings {
    struct request request;
    bool explain, print_env, json;
    enum form form;
    char **command; /* may be empty */
};

static bool is_form(const char *name)
{
    return strcasecmp(name, "shell") == 0 || strcasecmp(name, "plain") == 0;
}

static void take_form(const struct flag *flag, const char *name)
{
    if (name && !is_form(name))
        fatal("--print-env: '%s' is neither 'shell' nor 'plain'", name);
    struct settings *const settings = flag->target;
    settings->print_env = true;
    settings->form = name && strcasecmp(name, "plain") == 0 ? FORM_PLAIN : FORM_SHELL;
}

static struct settings parse(int argc, char **argv)
{
    struct settings settings = {0};
    const struct flag flags[] = {
        REQUEST_FLAGS(&settings.request),
        {"--explain", NULL, "run nothing; say which fixes reach PROGRAM, if any is named, and why",
         take_switch, .target = &settings.explain},
        {"--print-env", "[=FORM]", "run nothing; print this CPU's variables, as 'shell' or 'plain'",
         take_form, .target = &settings},
        {"--json", NULL, "run nothing; print both as JSON", take_switch, .target = &settings.json},
        {.take = take_command, .target = &settings.command},
    };
    flags_parse(argc, argv, help, flags);
    char *const *const word = settings.command;
    if (settings.print_env && *word && strcmp(word[-1], "--") != 0 && is_form(*word))
        fatal("the form needs an equals sign: --print-env=%s", *word);
    if (settings.explain && settings.print_env && !settings.json)
        fatal("choose one of --explain and --print-env");
    return settings;
}

struct outcomes {
    struct decision decisions[FIX_COUNT];
    bool is_applied[FIX_COUNT]; /* as asked, or by an outer run */
    struct verdict verdicts[FIX_COUNT];
};

/* A preload that the program merely ignores is set all the same, for its children. */
static struct verdict apply(enum fix fix, const struct program *program)
{
    const char *const rejection =
        program && fix_facts[fix].preload ? program_rejects_preloads(program) : NULL;
    if (!rejection)
        return fix_apply(fix, &host_get()->cpu);
    fix_withdraw(fix);
    return verdict_of(STATE_OFF, "%s %s", program->path, rejection);
}

static void apply_all(struct outcomes *outcomes, const struct request *request,
                      const struct program *program)
{
    const struct cpu *const cpu = &host_get()->cpu;
    const bool is_idle = request_is_idle(request, cpu);
    for (enum fix fix = 0; fix < FIX_COUNT; fix++) {
        const struct decision decision = request_decide(request, fix, cpu);
        const bool is_refused = request_choice(request, fix) == CHOICE_OFF;
        if (is_refused && !is_idle)
            fix_withdraw(fix);
        const bool applies =
            decision.wanted || (!is_refused && !is_idle && fix_is_applied(fix, cpu));
        outcomes->decisions[fix] = decision;
        outcomes->is_applied[fix] = applies;
        outcomes->verdicts[fix] =
            applies ? apply(fix, program)
                    : verdict_of(STATE_OFF, "the %s is off", fix_facts[fix].title);
    }
}

/* Nothing about stderr may keep the program from starting: not a pipe that is full or closed, a
 * file at its limit, nor a terminal that stops background jobs. */
static void warn_harmlessly(const char *text)
{
    static const int signals[] = {SIGPIPE, SIGXFSZ, SIGTTOU};
    const struct sigaction ignore = {.sa_handler = SIG_IGN};
    struct sigaction inherited[COUNT_OF(signals)];
    if (poll(&(struct pollfd){STDERR_FILENO, POLLOUT, 0}, 1, 0) != 1)
        return;
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i], &ignore, &inherited[i]);
    warning("%s", text);
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        sigaction(signals[i], &ignore, NULL); /* drops one that is blocked and pending */
        sigaction(signals[i], &inherited[i], NULL);
    }
}

static bool misses(const struct outcomes *outcomes, enum fix fix)
{
    return outcomes->decisions[fix].wanted && outcomes->verdicts[fix].state >= STATE_UNKNOWN;
}

/* Fixes that miss for one reason share one line. */
static void warn(const struct outcomes *outcomes)
{
    bool told[FIX_COUNT] = {false};
    for (enum fix fix = 0; fix < FIX_COUNT; fix++) {
        const struct verdict *const verdict = &outcomes->verdicts[fix];
        if (outcomes->decisions[fix].wanted && verdict->state == STATE_ON && *verdict->reason)
            warn_harmlessly(verdict->reason);
        if (!misses(outcomes, fix) || told[fix])
            continue;
        const char *names = "";
        for (enum fix other = fix; other < FIX_COUNT; other++) {
            if (!misses(outcomes, other) ||
                strcmp(outcomes->verdicts[other].reason, verdict->reason) != 0)
                continue;
            names = formatted("%s%sthe %s", names, *names ? " and " : "", fix_facts[other].title);
            told[other] = true;
        }
        warn_harmlessly(formatted("%s will miss: %s", names, verdict->reason));
    }
}

static void report_program(struct report *report, const struct program *program)
{
    struct report *const path =
        report_string(report, "program", program->path ? "program" : NULL, program->path);
    if (program->is_script)
        report_append(path, " (the script's interpreter)");
    if (program->glibc.minor)
        report_text(report, "C library", "glibc 2.%u", program->glibc.minor);
    report_string(report, "privilege", NULL, program->privilege);
    if (program->privilege && !program->is_secure)
        report_text(report, "privilege",
                    "%s, with no effect on this run; where it has one, every fix misses",
                    program->privilege);
    report_bool(report, "dropin", NULL, program->image.has_dropin);
    if (program->image.has_dropin)
        report_text(report, "drop-in", "linked: its own copies and fills are smartcopy's");
    else if (program->image.has_pinned_dropin)
        report_text(report, "drop-in", "bypassed: some calls are pinned to glibc's by .symver");
}

static void report_fix(struct report *fixes, const struct outcomes *outcomes, enum fix fix,
                       bool has_program)
{
    static const char *const statuses[] = {[STATE_ON] = "reaches",
                                           [STATE_LINKED] = "linked",
                                           [STATE_UNNEEDED] = "unneeded",
                                           [STATE_UNKNOWN] = "misses",
                                           [STATE_OFF] = "misses"};
    const struct verdict *const verdict = &outcomes->verdicts[fix];
    const char *status = "off", *reason = outcomes->decisions[fix].reason;
    enum style colour = STYLE_DIM;
    if (outcomes->is_applied[fix]) {
        status = verdict->state == STATE_ON && !has_program ? "on" : statuses[verdict->state];
        colour = verdict->state >= STATE_UNKNOWN ? STYLE_BAD : STYLE_GOOD;
        if (*verdict->reason)
            reason = verdict->reason;
        else if (!outcomes->decisions[fix].wanted)
            reason = "the environment has it already";
    }
    struct report *const entry = report_object(fixes, fix_facts[fix].key);
    struct report *const line = report_string(entry, "status", fix_facts[fix].title, status);
    report_append(report_style(report_reword(line, "%-9s", status), colour), "%s", reason);
    report_string(entry, "reason", NULL, reason);
}

static void explain(const struct outcomes *outcomes, const struct program *program, bool as_json)
{
    struct report *const report = report_new();
    host_report(report);
    report_program(report, program ? program : &(struct program){0});
    struct report *const fixes = report_object(report, "fixes");
    for (enum fix fix = 0; fix < FIX_COUNT; fix++)
        report_fix(fixes, outcomes, fix, program);
    variables_report(report);
    report_gap(report);
    if (program)
        report_note(report, "This says nothing of its children: 'smartcopy status PID' does, once "
                            "they run.");
    report_finish(report, stdout, as_json);
}

static _Noreturn void cannot_run(const char *command)
{
    fatal_errno("cannot run '%s'", command);
}

/* Under a filter that may allow only the program's own calls, it applies the fixes and is silent.
 */
static void apply_and_report(const struct settings *settings, bool reports)
{
    const enum choice *const choices = settings->request.choices;
    if (choices[FIX_IO] == CHOICE_ON || choices[FIX_PREFAULT] == CHOICE_ON)
        sandbox_risk_trials();
    const bool tells = reports || sandbox_allows_extras();
    struct program found, *const program = *settings->command ? &found : NULL;
    if (program && !program_inspect(program, settings->command, tells ? DEPTH_FULL : DEPTH_GLANCE))
        cannot_run(*settings->command);
    struct outcomes outcomes;
    variables_remember();
    apply_all(&outcomes, &settings->request, program);
    if (tells && program)
        foresee(outcomes.verdicts, program);
    if (tells && !settings->explain)
        warn(&outcomes);
    if (settings->explain || settings->json)
        explain(&outcomes, program, settings->json);
    else if (settings->print_env)
        variables_print(settings->form);
}

static int run(int argc, char **argv)
{
    const struct settings settings = parse(argc, argv);
    const bool reports = settings.explain || settings.print_env || settings.json;
    if (!*settings.command && !reports)
        fatal("no program to run; see 'smartcopy run --help'");
    if (reports || !request_is_idle(&settings.request, &host_get()->cpu))
        apply_and_report(&settings, reports);
    if (reports)
        return EXIT_SUCCESS;
    execvp(*settings.command, settings.command);
    cannot_run(*settings.command);
}

const struct command run_command = {
    "run", "run an unmodified program with the fixes that this machine needs", run};
