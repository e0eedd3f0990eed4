/* smartcopy perf-stat: perf's counters for the published cases. A run is a process:
 * `smartcopy bench --routine`. */
#include "cli/command.h"
#include "cli/host/exposure.h"
#include "cli/host/paths.h"
#include "cli/perf-stat/counters.h"
#include "cli/race/reads.h"
#include "cli/util/capture.h"
#include "cli/util/options.h"
#include "cli/util/units.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "usage: smartcopy perf-stat [OPTION...]\n"
    "\n"
    "Runs 'perf stat' over the copies and the 64 MiB read() that are reported slow on Zen 3, libc\n"
    "beside smartcopy, and prints time, cycles, instructions, L1-dcache-loads and\n"
    "L1-dcache-prefetches with their ratios. Where a counter is missing, it says how to get it.\n";

enum { FILE_SIZE = 64 << 20, MALLOC_OFFSET = 16 };

/* A run without perf moves this many bytes, to find how many calls fill the duration. */
enum { TRIAL_BYTES = 16 << 20 };

enum side { SIDE_LIBC, SIDE_SMARTCOPY, SIDE_COUNT };
enum kind { COPY, READ, WHOLE_FILE };

static const char *const routines[][SIDE_COUNT] = {[COPY] = {"libc", "smartcopy"},
                                                   [READ] = {"read", "read"},
                                                   [WHOLE_FILE] = {"read_malloc", "read_file"}};

static const struct perf_case {
    const char *title;
    enum kind kind;
    size_t size, dst_offset;
} cases[] = {
    {"2111 B at d = 1, just below glibc's threshold", COPY, 2111, 1},
    {"2113 B at d = 0", COPY, 2113, 0},
    {"2113 B at d = 1", COPY, 2113, 1},
    {"2113 B at d = 15", COPY, 2113, 15},
    {"4096 B at d = 1, as when dst = src + 32769", COPY, 4096, 1},
    {"524287 B at d = 0", COPY, 524287, 0},
    {"524287 B at d = 15", COPY, 524287, 15},
    {"read() of 64 MiB: to page + 16 as from malloc, and to where smartcopy_io_place says", READ,
     FILE_SIZE, MALLOC_OFFSET},
    {"A whole file of 64 MiB: with malloc and read(), and with smartcopy_read_file", WHOLE_FILE,
     FILE_SIZE, 0},
};

/* One process that made `count` calls. */
struct run {
    size_t count;
    double ns; /* of one call, by its own clock */
    struct reading readings[COUNTER_COUNT];
};

/* Runs a case, under perf unless the list of `events` is empty. Returns all that was printed, and
 * sets run->ns, to 0 if perf or the bench failed. */
static const char *try_run(const char *events, const struct perf_case *of, enum side side,
                           struct run *run)
{
    static const char *self;
    self = self ? self : path_of_self();
    const bool copies = of->kind == COPY, placed = !copies && side == SIDE_SMARTCOPY;
    enum { PERF_WORDS = 7 };
    /* clang-format off */
    const char *const words[] = {
        "perf", "stat", "-x", PERF_SEPARATOR, "--event", events, "--",
        self, "bench", "--json", "--routine", routines[of->kind][side],
        "--count", formatted("%zu", run->count),
        copies ? "--size" : "--file", copies ? formatted("%zu", of->size) : buffers.path,
        of->kind == WHOLE_FILE ? NULL : "--dst-offset",
        formatted("%zu", placed ? placed_offset() : of->dst_offset), NULL};
    /* clang-format on */
    const char *const *const command = *events ? words : words + PERF_WORDS;
    int status;
    char *const captured = capture(command, &status);
    if (!captured && *events && errno == ENOENT)
        fatal("perf is not on PATH; its package is linux-perf on Debian, linux-tools-generic on "
              "Ubuntu and perf elsewhere");
    if (!captured)
        fatal_errno("cannot run %s", command[0]);
    const char *const output = formatted("%s", captured);
    free(captured);
    /* perf exits with 0 when a signal kills the bench, so its report is the proof that it ran. */
    static const char key[] = "\"ns\": ";
    const char *const figure = status == 0 ? strstr(output, key) : NULL;
    run->ns = figure ? strtod(figure + strlen(key), NULL) : 0;
    return output;
}

static _Noreturn void give_up(const char *what, const char *output)
{
    char *const line = formatted("%s", *output ? output : "it printed nothing");
    for (char *newline = line; (newline = strchr(newline, '\n'));)
        *newline = ' ';
    fatal("%s failed: %s", what, line);
}

/* What perf says of each counter by itself, since it refuses a whole list over one unknown event.
 */
static struct reading probes[COUNTER_COUNT];

static struct reading probe(enum counter counter)
{
    struct run run = {.count = 1};
    const char *const output = try_run(counter_events[counter], cases, SIDE_LIBC, &run);
    if (run.ns > 0)
        return reading_parse(output, counter);
    const enum reading_state cause = perf_failure(output);
    if (cause == READING_NOT_COUNTED && counter == COUNTER_TASK_CLOCK) /* any perf knows it */
        give_up("perf stat", output);
    return (struct reading){.state = cause == READING_NOT_COUNTED ? READING_NOT_SUPPORTED : cause};
}

static struct run counted_run(const struct perf_case *of, enum side side, size_t count)
{
    struct run run = {.count = count};
    const char *events = "";
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
        const struct reading probed = probes[counter];
        if (probed.state == READING_NOT_SUPPORTED || probed.state == READING_NOT_PERMITTED)
            run.readings[counter] = probed;
        /* A read() copies inside Linux. task-clock includes that, whatever perf is allowed. */
        else if (probed.user_only && of->kind != COPY && counter != COUNTER_TASK_CLOCK)
            run.readings[counter] = (struct reading){READING_NOT_PERMITTED, .user_only = true};
        else
            events = formatted("%s%s%s", events, *events ? "," : "", counter_events[counter]);
    }
    const char *const output = try_run(events, of, side, &run);
    if (run.ns <= 0)
        give_up("a counted run", output);
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        if (run.readings[counter].state == READING_NOT_COUNTED)
            run.readings[counter] = reading_parse(output, counter);
    return run;
}

static size_t calls_to_fill(const struct perf_case *of, enum side side, double seconds)
{
    struct run trial = {.count = 1 + TRIAL_BYTES / of->size};
    const char *const output = try_run("", of, side, &trial);
    if (trial.ns <= 0)
        give_up("a trial run", output);
    return (size_t)ceil(seconds * 1e9 / trial.ns);
}

static int by_time(const void *a, const void *b)
{
    const double left = ((const struct run *)a)->ns, right = ((const struct run *)b)->ns;
    return (left > right) - (left < right);
}

/* The sides take turns. The median of each by time counts. */
static void race_case(const struct perf_case *of, size_t rounds, double seconds,
                      struct run medians[SIDE_COUNT])
{
    struct run runs[SIDE_COUNT][MAX_ROUNDS];
    for (size_t round = 0; round < rounds; round++)
        for (enum side side = 0; side < SIDE_COUNT; side++)
            runs[side][round] = counted_run(
                of, side, round ? runs[side][0].count : calls_to_fill(of, side, seconds));
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        qsort(runs[side], rounds, sizeof(struct run), by_time);
        medians[side] = runs[side][rounds / 2];
    }
}

static double per_call(const struct run *run, enum counter counter)
{
    const struct reading *reading = &run->readings[counter];
    return reading->state == READING_COUNTED ? reading->total / (double)run->count : NAN;
}

static const char *const state_names[] = {[READING_NOT_COUNTED] = "not counted",
                                          [READING_NOT_SUPPORTED] = "not supported",
                                          [READING_NOT_PERMITTED] = "not permitted",
                                          [READING_COUNTED] = "counted"};

/* There is a note for each reading_state that is no count, and then these. */
enum { NOTE_USER_ONLY = READING_COUNTED + 1, NOTE_SCALED, NOTE_COUNT };

static const char *const notes[NOTE_COUNT] = {
    [READING_NOT_COUNTED] =
        "not counted: perf gave no count, or 0. Stop any other profiler, and free the watchdog's\n"
        "  counter with 'sysctl kernel.nmi_watchdog=0'. A hypervisor may also feign a counter.",
    [READING_NOT_SUPPORTED] =
        "not supported: this CPU, Linux or hypervisor does not offer the event. In a VM, enable\n"
        "  the virtual PMU (QEMU: -cpu host,pmu=on) or use bare metal. Most Intel CPUs have no\n"
        "  L1-dcache-prefetches.",
    [READING_NOT_PERMITTED] =
        "not permitted: run as root, or allow it with 'sysctl kernel.perf_event_paranoid=1'. A\n"
        "  container also needs CAP_PERFMON (docker run --cap-add PERFMON).",
    [NOTE_USER_ONLY] =
        "perf could count in user space only, which leaves out the copy in a read().",
    [NOTE_SCALED] = "~: perf had to share the counter, and scaled this count up.",
};

static void add_reading(struct report *row, const struct run *run, enum counter counter,
                        bool noted[NOTE_COUNT])
{
    const struct reading *const reading = &run->readings[counter];
    const char *const event = counter_events[counter];
    const char *const state = state_names[reading->state];
    const bool is_scaled = reading->state == READING_COUNTED && reading->running_percent < 100;
    const bool is_time = counter == COUNTER_TASK_CLOCK;
    const double value = per_call(run, counter);
    struct report *const part = report_object(row, event);
    report_string(part, "state", NULL, state);
    struct report *const cell = report_number(part, "per_call", event, value);
    if (reading->state == READING_COUNTED)
        report_reword(cell, "%s%s", is_scaled ? "~" : "",
                      is_time ? duration_label(value / 1e9).text : count_label(value).text);
    else
        report_style(report_reword(cell, "%s", is_time ? "-" : state), STYLE_DIM);
    report_bool(part, "scaled", NULL, is_scaled);
    report_bool(part, "user_only", NULL, reading->user_only);
    noted[reading->state] = true;
    noted[NOTE_USER_ONLY] |= reading->state == READING_NOT_PERMITTED && reading->user_only;
    noted[NOTE_SCALED] |= is_scaled;
}

static void add_ratio(struct report *row, const char *key, double ratio)
{
    struct report *const cell = report_number(row, key, key, ratio);
    if (!isnan(ratio))
        report_reword(cell, "%sx", number_label(ratio).text);
}

static void add_case(struct report *group, const struct perf_case *of,
                     const struct run runs[SIDE_COUNT], bool noted[NOTE_COUNT])
{
    report_string(group, "title", NULL, of->title);
    report_count(group, "size", NULL, of->size);
    report_style(report_note(group, "%s", of->title), STYLE_BOLD);
    struct report *const rows = report_table(group);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        struct report *const row = report_object(rows, routines[COPY][side]);
        report_text(row, "", " %s", routines[COPY][side]);
        report_count(row, "count", NULL, runs[side].count);
        report_reword(report_number(row, "ns", "time", runs[side].ns), "%s",
                      duration_label(runs[side].ns / 1e9).text);
        for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
            add_reading(row, &runs[side], counter, noted);
    }
    const struct run *const libc = &runs[SIDE_LIBC], *const ours = &runs[SIDE_SMARTCOPY];
    struct report *const ratios = report_object(rows, "ratio");
    report_text(ratios, "", " ratio");
    add_ratio(ratios, "ns", libc->ns / ours->ns);
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        add_ratio(ratios, counter_events[counter],
                  per_call(libc, counter) / per_call(ours, counter));
}

static int perf_stat(int argc, char **argv)
{
    double seconds = 0.15;
    size_t rounds = 3;
    bool as_json = false;
    const struct flag flags[] = {
        {"--duration", "TIME", "of each run under perf, such as 1s (default 150ms)", take_seconds,
         .target = &seconds},
        {"--rounds", "N", "runs of each routine, whose median is shown: 1 to 101 (default 3)",
         take_count, &rounds, 1, .max = MAX_ROUNDS},
        JSON_FLAG(&as_json),
        {0}};
    flags_parse(argc, argv, help, flags);

    pin_to_core();
    if (setenv("LC_ALL", "C", 1) != 0) /* so that perf writes numbers as we read them */
        fatal_errno("cannot prepare for perf");
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        probes[counter] = probe(counter);
    buffers_fit_file(FILE_SIZE);

    struct report *const report = report_new();
    setup_report(report);
    report_gap(report);
    report_note(report, "Figures are for one call. A ratio is libc's figure over smartcopy's. "
                        "d = (dst - src) mod 4096.");
    struct report *const table = report_table(report_list(report, "cases"));
    bool noted[NOTE_COUNT] = {false};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct run runs[SIDE_COUNT];
        progress_show("perf stat", i, COUNT_OF(cases));
        race_case(&cases[i], rounds, seconds, runs);
        add_case(report_object(table, ITEM), &cases[i], runs, noted);
    }
    progress_clear();
    report_gap(report);
    for (size_t note = 0; note < NOTE_COUNT; note++)
        if (noted[note] && notes[note])
            report_lines(report, notes[note]);
    report_finish(report, stdout, as_json);
    return EXIT_SUCCESS;
}

const struct command perf_stat_command = {
    "perf-stat", "count the published slow cases with perf, libc beside smartcopy", perf_stat};
