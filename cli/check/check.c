/* smartcopy check: is this machine affected, and does smartcopy fix it? */
#include "config.h"

#include "cli/check/heat-map.h"
#include "cli/command.h"
#include "cli/host/host.h"
#include "cli/util/options.h"
#include "cli/util/units.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_PEERS = 4, EXIT_CLIFF = 1, EXIT_NOISY = 3 };

static const char HELP[] =
    "usage: smartcopy check [--peer LIB.so:SYMBOL]... [--svg FILE] [--json]\n"
    "\n"
    "Looks for distances d = (dst - src) mod 4096 at which copying is many times\n"
    "slower than usual: in raw rep movsb, libc's memcpy, smartcopy and Linux's\n"
    "read(). Takes under 10 seconds.\n"
    "\n"
    "Exit status:\n"
    "  0  programs here hit no cliff\n"
    "  1  libc's memcpy, a long read() into a block from malloc, or a peer hits one\n"
    "  2  a wrong call or a failure\n"
    "  3  the machine was too noisy to tell\n"
    "\n"
    "`smartcopy run -- smartcopy check` shows whether smartcopy fixes the machine.\n";

/* More digits would be noise, and there are so many samples. */
static void add_tenths(struct report *part, const char *key, double value)
{
    report_number(part, key, NULL, round(value * 10) / 10);
}

/* Its members go into `part`, and its bounds onto the end of `line`. */
static void add_span(struct report *part, struct report *line, struct span span, float depth)
{
    report_count(part, "first", NULL, span.first);
    report_count(part, "last", NULL, span.last);
    add_tenths(part, "depth", depth);
    if (span.first == span.last)
        report_append(line, "d = %u", span.first);
    else
        report_append(line, "d = %u..%u%s", span.first, span.last,
                      span.last < span.first ? " (through 0)" : "");
}

static void add_window(struct report *list, const char *label, const struct window *window)
{
    struct report *const part = report_object(list, ITEM);
    struct report *const line = report_style(report_text(part, label, "slow at "), STYLE_BAD);
    add_span(part, line, window->span, window->depth);
    report_append(report_style(line, STYLE_BAD), ", for %s", size_label(window->size_min).text);
    if (window->size_max > window->size_min)
        report_append(line, " to %s", size_label(window->size_max).text);
    report_count(part, "size_min", NULL, window->size_min);
    report_count(part, "size_max", NULL, window->size_max);
    report_count(part, "deepest_size", NULL, window->deepest_size);

    const double gb_per_s = (double)window->deepest_size / window->slow_ns;
    report_text(part, "", "%.1f times slower at %s: %.3g GB/s, not %.3g", window->depth,
                size_label(window->deepest_size).text, gb_per_s, gb_per_s * window->depth);
    if (window->shoulder_depth > 0)
        add_span(
            report_object(part, "shoulder"),
            report_text(part, "", "%.1f times slower over the rest of ", window->shoulder_depth),
            window->shoulder, window->shoulder_depth);
    else
        report_null(part, "shoulder");
}

static void add_samples(struct report *list, const struct samples *samples)
{
    struct report *const part = report_object(list, ITEM);
    report_count(part, "size", NULL, samples->size);
    float tries[DISTANCES];
    for (unsigned d = 0; d < DISTANCES; d++)
        tries[d] = samples->tries[d];
    report_tenths(part, "best_ns", samples->best_ns, DISTANCES);
    report_tenths(part, "last_ns", samples->last_ns, DISTANCES);
    report_tenths(part, "tries", tries, DISTANCES);
}

static void add_routine(struct report *list, const struct sweep *sweep, bool with_samples)
{
    static const char *const roles[] = {[ROLE_REP_MOVSB] = "rep_movsb",
                                        [ROLE_LIBC] = "libc",
                                        [ROLE_SMARTCOPY] = "smartcopy",
                                        [ROLE_READ] = "read",
                                        [ROLE_PEER] = "peer"};
    const char *const name = sweep->routine.name;
    const bool found = sweep->window_count > 0;
    struct report *const part = report_object(list, ITEM);
    report_string(part, "name", NULL, name);
    report_string(part, "role", NULL, roles[sweep->role]);
    report_bool(part, "noisy", NULL, sweep->noisy);

    struct report *const windows = report_list(part, "windows");
    for (size_t i = 0; i < sweep->window_count; i++)
        add_window(windows, i ? "" : name, &sweep->windows[i]);
    if (sweep->noisy)
        report_style(report_text(part, found ? "" : name,
                                 "too noisy or too slow to rule out %s window",
                                 found ? "another" : "a"),
                     STYLE_WARN);
    else if (!found)
        report_text(part, name, "no slow window, up to %s",
                    size_label(sweep->rows[sweep->row_count - 1].size).text);

    struct report *const samples = report_list(part, "samples");
    for (size_t i = 0; with_samples && i < sweep->row_count; i++)
        add_samples(samples, &sweep->rows[i]);
}

static void add_malloc(struct report *report, const struct survey *survey)
{
    const bool on_cliff = malloc_is_on_cliff(survey, survey_find(survey, ROLE_READ));
    struct report *const part = report_object(report, "malloc");
    report_count(part, "page_offset", NULL, survey->malloc_offset);
    report_bool(part, "on_cliff", NULL, on_cliff);
    add_tenths(part, "read_slowdown", survey->malloc_slowdown);
    report_text(part, "malloc", "a large block starts at page + %u%s:", survey->malloc_offset,
                on_cliff ? ", inside the window of read()" : "");
    report_text(part, "",
                "a long read() into it takes %.1f times as long as into a well placed one",
                survey->malloc_slowdown);
}

static void add_agreement(struct report *report, const struct survey *survey)
{
    static const struct {
        const char *name, *comment;
    } agreements[] = {
        [TABLE_UNTESTED] = {"untested", "which this run could not test"},
        [TABLE_AGREES] = {"agrees", "which agrees with this run"},
        [TABLE_MISSES_CLIFF] = {"misses_cliff", "but this run found one"},
        [TABLE_MISSES_WINDOW] = {"misses_window", "but this run found it at other distances too"},
        [TABLE_CLIFF_UNSEEN] = {"cliff_unseen", "but this run found none"},
    };
    const enum agreement agreement = table_agreement(survey);
    report_reword(report_string(report, "cpu_table", "CPU table", agreements[agreement].name),
                  "lists %s for this CPU, %s",
                  cpu_has_cliff(&survey->cpu) ? "the cliff" : "no cliff",
                  agreements[agreement].comment);
}

static void add_verdict(struct report *report, enum verdict verdict)
{
    static const struct {
        const char *name;
        enum style style;
        const char *headline, *detail;
    } verdicts[] = {
        [VERDICT_CLEAR] =
            {"clear", STYLE_GOOD,
             "Clear:", "in programs started like this one, memcpy and long reads hit no cliff."},
        [VERDICT_NOISY] = {"noisy", STYLE_WARN,
                           "Too noisy to tell:", "try again when the machine is idle."},
        [VERDICT_CLIFF] = {"cliff", STYLE_BAD, "Affected:", "programs here can hit a cliff."},
    };
    report_string(report, "verdict", NULL, verdicts[verdict].name);
    struct report *const line = report_note(report, "%s", verdicts[verdict].headline);
    report_append(report_style(line, verdicts[verdict].style), " %s", verdicts[verdict].detail);
}

static void advise_on(struct report *report, const struct survey *survey, const struct sweep *sweep)
{
    const struct sweep *const raw = survey_find(survey, ROLE_REP_MOVSB);
    const enum role role = sweep->role;
    const bool hit = routine_verdict(survey, sweep) == VERDICT_CLIFF;
    if (hit && role == ROLE_LIBC)
        report_lines(report,
                     "- libc's memcpy hits it. Start programs with `smartcopy run -- PROGRAM`, or\n"
                     "  call smartcopy_memcpy. `smartcopy run -- smartcopy check` tests that fix.");
    else if (hit && role == ROLE_READ)
        report_lines(report,
                     "- read() into a buffer from malloc hits it. Start programs with\n"
                     "  `smartcopy run -- PROGRAM`, whose io preload keeps long reads out of the\n"
                     "  window, or take the buffer from smartcopy_io_alloc.");
    else if (hit)
        report_note(report, "- %s hits it. Call smartcopy_memcpy in its place.",
                    sweep->routine.name);
    else if (role == ROLE_READ && (sweep->window_count || (raw && raw->window_count)))
        report_lines(
            report,
            "- Linux's own copy may still meet the window, as in a short read() or a write().\n"
            "  That depends on the buffer's place, which smartcopy_io_alloc chooses well.");
    else if (role == ROLE_SMARTCOPY && sweep->window_count)
        report_note(report, "- smartcopy itself has a slow window here. Try `smartcopy tune`.");
}

static void advise_on_table(struct report *report, enum agreement agreement)
{
    if (agreement == TABLE_MISSES_CLIFF)
        report_note(report,
                    "- `smartcopy run` goes by the CPU table, so here add --io and --tunable.");
    if (agreement != TABLE_AGREES && agreement != TABLE_UNTESTED)
        report_lines(
            report,
            "- The CPU table may be wrong: please send the output of `smartcopy check --json`\n"
            "  to smartcopy's maintainers. It holds no host or user name.");
}

/* The samples are many, and only the JSON shows them. */
static struct report *survey_report(const struct survey *survey, bool with_samples)
{
    struct report *const report = report_new();
    report_string(report, "version", NULL, PACKAGE_VERSION);
    heat_map_report(report, survey);
    report_gap(report);
    host_report(report);
    struct report *const routines = report_list(report, "routines");
    for (size_t i = 0; i < survey->count; i++)
        add_routine(routines, &survey->sweeps[i], with_samples);
    add_malloc(report, survey);
    add_agreement(report, survey);
    report_gap(report);
    add_verdict(report, survey_verdict(survey));
    for (size_t i = 0; i < survey->count; i++)
        advise_on(report, survey, &survey->sweeps[i]);
    advise_on_table(report, table_agreement(survey));
    return report;
}

struct peers {
    struct routine each[MAX_PEERS];
    size_t count;
};

static void take_peer(const struct flag *flag, const char *text)
{
    struct peers *const peers = flag->target;
    if (peers->count == MAX_PEERS)
        fatal("--peer may be given at most %d times", MAX_PEERS);
    peers->each[peers->count++] = routine_peer(text, OPERATION_COPY);
}

static int run_check(int argc, char **argv)
{
    const char *svg_path = NULL;
    bool as_json = false;
    struct peers peers = {0};
    const struct flag flags[] = {
        {"--peer", "LIB.so:SYMBOL", "check this memcpy too (up to 4)", take_peer, .target = &peers},
        {"--svg", "FILE", "also draw the heat map into FILE", take_output, .target = &svg_path},
        JSON_FLAG(&as_json),
        {0}};
    flags_parse(argc, argv, HELP, flags);

    const struct survey survey = survey_take(peers.each, peers.count);
    report_finish(survey_report(&survey, as_json), stdout, as_json);
    if (svg_path)
        plot_save(heat_map_plot(&survey, host_get()->title), svg_path);
    const enum verdict verdict = survey_verdict(&survey);
    free(survey.sweeps);
    return verdict == VERDICT_CLIFF ? EXIT_CLIFF : verdict == VERDICT_NOISY ? EXIT_NOISY : 0;
}

const struct command check_command = {
    "check", "find out whether this machine has the cliff, and whether programs hit it", run_check};
