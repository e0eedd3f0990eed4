/* smartcopy tune: fit the plan to this machine. */
#include "cli/command.h"
#include "cli/host/host.h"
#include "cli/tune/tuning.h"
#include "cli/util/memory.h"
#include "cli/util/options.h"
#include "cli/util/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static struct report *add_speed(struct report *part, const char *key, const char *label,
                                double speed)
{
    return report_number(part, key, label, round(speed * 1000) / 1000);
}

static void add_kernels(struct report *report, const struct tuning *tuning)
{
    report_note(report, "Speed of each kernel over the default's, on a mix of short copies:");
    struct report *const row = report_object(report_table(report), "kernels");
    for (enum kernel kernel = 0; kernel < KERNEL_COUNT; kernel++) {
        const char *const name = smartcopy_kernel_label(kernel);
        if (tuning->kernel_speed[kernel] > 0)
            add_speed(row, name, name, tuning->kernel_speed[kernel]);
    }
}

/* A method's speed over the plain loop's; NAN where it was not measured. */
static double method_speed(const struct timings *timings, enum path method, bool cold)
{
    double loop_ns = 0, ns = 0;
    for (size_t i = 0; i < CASE_COUNT; i++)
        if ((i == COLD_CASE) == cold && timings->ns[i][method] > 0) {
            loop_ns += timings->ns[i][PATH_FORWARD];
            ns += timings->ns[i][method];
        }
    return ns > 0 ? loop_ns / ns : NAN;
}

static void add_method_speeds(struct report *row, const struct timings *timings, bool cold)
{
    for (size_t m = 1; m < METHOD_COUNT; m++) {
        const char *const name = smartcopy_path_name(METHODS[m]);
        char *const label = xasprintf("%s%s", m > 1 ? "" : cold ? "  cold: " : "  warm: ", name);
        add_speed(row, name, label, method_speed(timings, METHODS[m], cold));
        free(label);
    }
}

static void add_ladder(struct report *report, const struct tuning *tuning)
{
    report_note(report, "Speed of each method over the plain loop's:");
    struct report *const table = report_table(report_list(report, "methods"));
    for (size_t rung = 0; rung < tuning->ladder.rungs; rung++) {
        struct report *const row = report_object(table, ITEM);
        report_reword(report_count(row, "size", "size", rung_size(rung)), "%s",
                      size_label(rung_size(rung)).text);
        add_method_speeds(row, &tuning->ladder.at[rung], false);
        add_method_speeds(report_object(row, "cold"), &tuning->ladder.at[rung], true);
    }
    if (!tuning->ladder.leaves_cache)
        report_note(report, "Time or memory ran short, so larger copies keep their defaults.");
}

static void add_window(struct report *report, const struct tuning *tuning)
{
    static const char *const states[] = {
        [WINDOW_UNKNOWN] = "noisy", [WINDOW_NONE] = "none", [WINDOW_FOUND] = "found"};
    struct report *const window = report_object(report, "slow_window");
    struct report *const state =
        report_string(window, "state", "Slow window", states[tuning->window_state]);
    if (tuning->window_state == WINDOW_UNKNOWN)
        report_append(state, ", so rep movsb keeps its sizes");
    if (tuning->window_state == WINDOW_FOUND) {
        report_count(window, "first", "  from distance", tuning->window.first);
        report_count(window, "last", "  to", tuning->window.last);
    }
}

static void add_gain(struct report *report, const struct gain *gain)
{
    if (!gain->sizes) {
        report_reword(report_string(report, "gain", "Gain", NULL), "none over the defaults");
        return;
    }
    struct report *const part = report_object(report, "gain");
    report_append(add_speed(part, "mean", "Gain", gain->mean),
                  " over the defaults, measured afresh on the copies that change");
    report_bytes(part, "size_min", "  from", gain->size_min);
    report_bytes(part, "size_max", "  to", gain->size_max);
    add_speed(part, "worst", "  at worst", gain->worst);
    add_speed(part, "mix", "  on the mix", gain->mix);
}

/* In the text all but the line is a comment, so that the whole can be saved as an environment
 * file. */
static void tuning_print(const struct tuning *tuning, bool as_json)
{
    struct report *const report = report_new();
    host_report(report);
    report_string(report, "tunables", NULL, tuning->line);
    report_gap(report);
    add_kernels(report, tuning);
    report_gap(report);
    add_ladder(report, tuning);
    report_gap(report);
    add_window(report, tuning);
    report_string(report, "proposed", "Proposed", tuning->proposed);
    add_gain(report, &tuning->gain);
    const char *const in_use = getenv(TUNABLES_VARIABLE);
    if (in_use && *in_use)
        report_lines(report,
                     "The " TUNABLES_VARIABLE " that is set now played no part, and none of its\n"
                     "keys is below. Append those that you want to keep, such as prefault_min.");
    if (as_json) {
        report_finish(report, stdout, true);
    } else {
        report_flush(report, stdout, "#");
        printf(TUNABLES_VARIABLE "=%s\n", tuning->line);
    }
}

static int run_tune(int argc, char **argv)
{
    bool json = false;
    flags_parse(
        argc, argv,
        "usage: smartcopy tune [--json]\n\n"
        "Measures the kernels, the slow window of rep movsb, and the best way to copy each\n"
        "size, both warm and cold. Takes under 30 seconds and about 512 MiB.\n\n"
        "Prints one SMARTCOPY_TUNABLES= line, with each change that held up when it was\n"
        "measured afresh. The line names this CPU, and the library ignores it on any other.\n"
        "All else is a # comment, so the output can be saved as an environment file.\n",
        (struct flag[]){JSON_FLAG(&json), {0}});
    if (smartcopy_plan_active()->kernel == KERNEL_LIBC)
        fatal("there is nothing to tune: off x86-64, libc does the copying");

    struct tuning tuning;
    tuning_run(&tuning, &host_get()->cpu);
    tuning_print(&tuning, json);
    free(tuning.proposed);
    free(tuning.line);
    return 0;
}

const struct command tune_command = {"tune", "find the best SMARTCOPY_TUNABLES for this machine",
                                     run_tune};
