#include "cli/perf-stat/results.h"

#include "cli/host/exposure.h"
#include "cli/util/units.h"

#include <math.h>

static const char *const side_names[SIDE_COUNT] = {"libc", "smartcopy"};

static double per_call(const struct run *run, enum counter counter)
{
    const struct reading *reading = &run->readings[counter];
    return reading->state == READING_COUNTED ? reading->total / (double)run->count : NAN;
}

static bool is_scaled(const struct reading *reading)
{
    return reading->state == READING_COUNTED && reading->running_percent < 100;
}

/* A bit for each reading_state that occurs, and then these. */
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

static unsigned notes_of(const struct run *run)
{
    unsigned found = 0;
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
        const struct reading *reading = &run->readings[counter];
        found |= 1U << reading->state;
        if (reading->state == READING_NOT_PERMITTED && reading->user_only)
            found |= 1U << NOTE_USER_ONLY;
        if (is_scaled(reading))
            found |= 1U << NOTE_SCALED;
    }
    return found;
}

static void add_notes(struct report *report, const struct result *results, size_t count)
{
    unsigned found = 0;
    for (size_t i = 0; i < count; i++)
        found |= notes_of(&results[i].runs[SIDE_LIBC]) | notes_of(&results[i].runs[SIDE_SMARTCOPY]);
    report_gap(report);
    for (unsigned note = 0; note < NOTE_COUNT; note++)
        if (found & 1U << note && notes[note])
            report_lines(report, notes[note]);
}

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

static void add_reading(struct report *row, const struct run *run, enum counter counter)
{
    const struct reading *const reading = &run->readings[counter];
    const char *const event = counter_event(counter), *const state =
                                                          reading_state_name(reading->state);
    const bool is_time = counter == COUNTER_TASK_CLOCK;
    const double value = per_call(run, counter);
    struct report *const part = report_object(row, event);
    report_string(part, "state", NULL, state);
    struct report *const cell = report_number(part, "per_call", event, value);
    if (reading->state == READING_COUNTED)
        report_reword(cell, "%s%s", is_scaled(reading) ? "~" : "",
                      is_time ? duration_label(value / 1e9).text : count_label(value).text);
    else
        report_style(report_reword(cell, "%s", is_time ? "-" : state), STYLE_DIM);
    report_bool(part, "scaled", NULL, is_scaled(reading));
    report_bool(part, "user_only", NULL, reading->user_only);
}

static void add_ratio(struct report *row, const char *key, double ratio)
{
    struct report *const cell = report_number(row, key, key, ratio);
    if (!isnan(ratio))
        report_reword(cell, "%sx", (ratio < 0.1 ? count_label : number_label)(ratio).text);
}

static void add_result(struct report *cases, const struct result *result)
{
    struct report *const group = report_object(cases, ITEM);
    report_string(group, "title", NULL, result->of->title);
    report_count(group, "size", NULL, result->of->size);
    report_style(report_note(group, "%s", result->of->title), STYLE_BOLD);
    struct report *const rows = report_table(group);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct run *const run = &result->runs[side];
        struct report *const row = report_object(rows, side_names[side]);
        report_text(row, "", " %s", side_names[side]);
        report_count(row, "count", NULL, run->count);
        report_reword(report_number(row, "ns", "time", run->ns), "%s",
                      duration_label(run->ns / 1e9).text);
        for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
            add_reading(row, run, counter);
    }
    const struct run *const libc = &result->runs[SIDE_LIBC], *const ours =
                                                                 &result->runs[SIDE_SMARTCOPY];
    struct report *const ratios = report_object(rows, "ratio");
    report_text(ratios, "", " ratio");
    add_ratio(ratios, "ns", libc->ns / ours->ns);
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        add_ratio(ratios, counter_event(counter),
                  per_call(libc, counter) / per_call(ours, counter));
}

struct report *results_report(const struct result *results, size_t count)
{
    struct report *const report = report_new();
    setup_report(report);
    report_gap(report);
    report_note(report, "Figures are for one call. A ratio is libc's figure over smartcopy's. "
                        "d = (dst - src) mod 4096.");
    struct report *const cases = report_table(report_list(report, "cases"));
    for (size_t i = 0; i < count; i++)
        add_result(cases, &results[i]);
    add_notes(report, results, count);
    return report;
}
