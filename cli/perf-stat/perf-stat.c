/* smartcopy perf-stat: perf's counters for the published cases. */
#include "cli/command.h"
#include "cli/host/exposure.h"
#include "cli/perf-stat/cases.h"
#include "cli/race/timing.h"
#include "cli/util/options.h"
#include "cli/util/units.h"

#include <math.h>
#include <stdlib.h>

static const char help[] =
    "usage: smartcopy perf-stat [OPTION...]\n"
    "\n"
    "Runs 'perf stat' over the copies and the 64 MiB read() that are reported slow on Zen 3, libc\n"
    "beside smartcopy, and prints time, cycles, instructions, L1-dcache-loads and\n"
    "L1-dcache-prefetches with their ratios. Where a counter is missing, it says how to get it.\n";

static double per_call(const struct run *run, enum counter counter)
{
    const struct reading *reading = &run->readings[counter];
    return reading->state == READING_COUNTED ? reading->total / (double)run->count : NAN;
}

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

/* Three digits however small the value, so that no count reads as 0. */
static struct label count_label(double value)
{
    static const char *const units[] = {"", " k", " M", " G"};
    size_t unit = 0;
    for (; value >= 999.5 && unit < 3; unit++)
        value /= 1000;
    struct label label;
    snprintf(label.text, sizeof label.text, "%.3g%s", value, units[unit]);
    return label;
}

static void add_reading(struct report *row, const struct run *run, enum counter counter,
                        bool noted[NOTE_COUNT])
{
    const struct reading *const reading = &run->readings[counter];
    const char *const event = counter_event(counter);
    const char *const state = reading_state_name(reading->state);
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
        report_reword(cell, "%sx", (ratio < 0.1 ? count_label : number_label)(ratio).text);
}

static void add_result(struct report *cases, const struct result *result, bool noted[NOTE_COUNT])
{
    struct report *const group = report_object(cases, ITEM);
    report_string(group, "title", NULL, result->title);
    report_count(group, "size", NULL, result->size);
    report_style(report_note(group, "%s", result->title), STYLE_BOLD);
    static const char *const side_names[SIDE_COUNT] = {"libc", "smartcopy"};
    struct report *const rows = report_table(group);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct run *const run = &result->runs[side];
        struct report *const row = report_object(rows, side_names[side]);
        report_text(row, "", " %s", side_names[side]);
        report_count(row, "count", NULL, run->count);
        report_reword(report_number(row, "ns", "time", run->ns), "%s",
                      duration_label(run->ns / 1e9).text);
        for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
            add_reading(row, run, counter, noted);
    }
    const struct run *const libc = &result->runs[SIDE_LIBC];
    const struct run *const ours = &result->runs[SIDE_SMARTCOPY];
    struct report *const ratios = report_object(rows, "ratio");
    report_text(ratios, "", " ratio");
    add_ratio(ratios, "ns", libc->ns / ours->ns);
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        add_ratio(ratios, counter_event(counter),
                  per_call(libc, counter) / per_call(ours, counter));
}

static struct report *results_report(const struct result results[CASE_COUNT])
{
    struct report *const report = report_new();
    setup_report(report);
    report_gap(report);
    report_note(report, "Figures are for one call. A ratio is libc's figure over smartcopy's. "
                        "d = (dst - src) mod 4096.");
    struct report *const cases = report_table(report_list(report, "cases"));
    bool noted[NOTE_COUNT] = {false};
    for (size_t i = 0; i < CASE_COUNT; i++)
        add_result(cases, &results[i], noted);
    report_gap(report);
    for (size_t note = 0; note < NOTE_COUNT; note++)
        if (noted[note] && notes[note])
            report_lines(report, notes[note]);
    return report;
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

    struct result results[CASE_COUNT];
    cases_race(results, rounds, seconds);
    report_finish(results_report(results), stdout, as_json);
    return EXIT_SUCCESS;
}

const struct command perf_stat_command = {
    "perf-stat", "count the published slow cases with perf, libc beside smartcopy", perf_stat};
