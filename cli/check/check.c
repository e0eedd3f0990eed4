/* smartcopy check: is this machine affected, and does smartcopy fix it? */
#include "config.h"

#include "cli/check/check.h"
#include "cli/command.h"
#include "cli/host/host.h"
#include "cli/race/reads.h"
#include "cli/util/options.h"
#include "cli/util/units.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_PEERS = 4, EXIT_CLIFF = 1, EXIT_NOISY = 3 };

static const double MAX_SECONDS = 8.5, TURN_SECONDS = 100e-6;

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

/* In the order of their roles. Off x86-64 the first is missing. */
static struct sweep sweeps[ROLE_PEER + MAX_PEERS];
static size_t sweep_count;

static struct sweep *enter(enum role role, struct routine routine)
{
    sweeps[sweep_count].role = role;
    sweeps[sweep_count].routine = routine;
    return &sweeps[sweep_count++];
}

static void take_peer(const struct flag *flag, const char *text)
{
    if (++*(size_t *)flag->target > MAX_PEERS)
        fatal("--peer may be given at most %d times", MAX_PEERS);
    enter(ROLE_PEER, routine_peer(text, OPERATION_COPY));
}

/* The size of the published slow read. It is never touched, so it costs no memory. */
static unsigned malloc_page_offset(void)
{
    void *const volatile block = malloc(64 * MIB);
    if (!block)
        fatal_errno("cannot allocate 64 MiB");
    const unsigned offset = (unsigned)((uintptr_t)block % PAGE_BYTES);
    free(block);
    return offset;
}

/* The time of a read() to that page offset, over that of one to where smartcopy_io_place says. */
static double read_slowdown(unsigned page_offset)
{
    struct race race = {{{.run = run_placed_read}, {.run = run_read}},
                        .routine_count = 2,
                        MAX_ROUNDS,
                        .turn.seconds = TURN_SECONDS};
    race_add(&race, (struct task){&buffer_reads, MAX_READ_SIZE, .dst = page_offset}, "");
    race_run(&race);
    const double slowdown = row_speedup(race.rows, 1).median;
    free(race.rows);
    return slowdown;
}

/* More digits would be noise. */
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

static void add_routine(struct report *list, const struct sweep *sweep)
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
    for (size_t i = 0; i < sweep->row_count; i++)
        add_samples(samples, &sweep->rows[i]);
}

static void add_malloc(struct report *part, unsigned offset, const struct sweep *reads)
{
    const bool on_cliff = verdict_on(reads, offset) == VERDICT_CLIFF;
    const double slowdown = read_slowdown(offset);
    report_count(part, "page_offset", NULL, offset);
    report_bool(part, "on_cliff", NULL, on_cliff);
    add_tenths(part, "read_slowdown", slowdown);
    report_text(part, "malloc", "a large block starts at page + %u%s:", offset,
                on_cliff ? ", inside the window of read()" : "");
    report_text(part, "",
                "a long read() into it takes %.1f times as long as into a well placed one",
                slowdown);
}

static void add_agreement(struct report *report, enum agreement agreement)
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
    report_reword(report_string(report, "cpu_table", "CPU table", agreements[agreement].name),
                  "lists %s for this CPU, %s",
                  cpu_has_cliff(&host_get()->cpu) ? "the cliff" : "no cliff",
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

static void advise_on(struct report *report, const struct sweep *sweep, bool hit,
                      const struct sweep *raw)
{
    const enum role role = sweep->role;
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

static int run_check(int argc, char **argv)
{
    const struct sweep *const raw =
        smartcopy_rep_copier() ? enter(ROLE_REP_MOVSB, routine_named("rep_movsb", OPERATION_COPY))
                               : NULL;
    enter(ROLE_LIBC, routine_named("libc", OPERATION_COPY));
    enter(ROLE_SMARTCOPY, routine_named("smartcopy", OPERATION_COPY));
    const struct sweep *const reads = enter(ROLE_READ, (struct routine){.name = "read()"});
    const char *svg_path = NULL;
    bool as_json = false;
    const struct flag flags[] = {
        {"--peer", "LIB.so:SYMBOL", "check this memcpy too (up to 4)", take_peer,
         .target = &(size_t){0}},
        {"--svg", "FILE", "also draw the heat map into FILE", take_output, .target = &svg_path},
        JSON_FLAG(&as_json),
        {0}};
    flags_parse(argc, argv, HELP, flags);

    const unsigned malloc_offset = malloc_page_offset();
    pin_to_core();
    sweeps_run(sweeps, sweep_count, MAX_SECONDS);

    struct report *const report = report_new();
    report_string(report, "version", NULL, PACKAGE_VERSION);
    heat_map_report(report, sweeps, sweep_count);
    report_gap(report);
    host_report(report);
    struct report *const routines = report_list(report, "routines");
    enum verdict verdict = VERDICT_CLEAR;
    for (const struct sweep *sweep = sweeps; sweep < sweeps + sweep_count; sweep++) {
        add_routine(routines, sweep);
        if (verdict_on(sweep, malloc_offset) > verdict)
            verdict = verdict_on(sweep, malloc_offset);
    }
    add_malloc(report_object(report, "malloc"), malloc_offset, reads);
    const enum agreement agreement = table_agreement(&host_get()->cpu, raw);
    add_agreement(report, agreement);
    report_gap(report);
    add_verdict(report, verdict);
    for (const struct sweep *sweep = sweeps; sweep < sweeps + sweep_count; sweep++)
        advise_on(report, sweep, verdict_on(sweep, malloc_offset) == VERDICT_CLIFF, raw);
    advise_on_table(report, agreement);
    report_finish(report, stdout, as_json);
    if (svg_path)
        heat_map_save(svg_path, sweeps, sweep_count);
    return verdict == VERDICT_CLIFF ? EXIT_CLIFF : verdict == VERDICT_NOISY ? EXIT_NOISY : 0;
}

const struct command check_command = {
    "check", "find out whether this machine has the cliff, and whether programs hit it", run_check};
