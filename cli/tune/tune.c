/* smartcopy tune: fit the plan to this machine. Each step adds what it finds to the report. */
#include "cli/command.h"
#include "cli/host/host.h"
#include "cli/race/calls.h"
#include "cli/sweep/sweep.h"
#include "cli/tune/choose.h"
#include "cli/util/options.h"
#include "cli/util/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char help[] =
    "usage: smartcopy tune [--json]\n\n"
    "Measures the kernels, the slow window of rep movsb, and the best way to copy each\n"
    "size, both warm and cold. Takes under 30 seconds and about 512 MiB.\n\n"
    "Prints one SMARTCOPY_TUNABLES= line, with each change that held up when it was\n"
    "measured afresh. The line names this CPU, and the library ignores it on any other.\n"
    "All else is a # comment, so the output can be saved as an environment file.\n";

/* A forced kernel costs an eagerly bound program a few cycles a call, which no race here pays. */
static const double MIN_KERNEL_GAIN = 1.10;

/* No size is started after its step has run this long. The next could take as long again, and the
 * limits add up so that tuning ends within 30 seconds. */
static const double WINDOW_SECONDS = 3, STEP_SECONDS = 5, TURN_SECONDS = 100e-6;

/* Non-temporal stores leave the reader of a copy to fetch it from memory, which no race sees. So
 * they are tried only from the least size at which any default uses them. */
enum { MIN_STREAM_SIZE = 4 << 20 };

/* A long copy averages out its own noise, and takes longer than a turn. */
enum { ROUNDS = 31, LONG_ROUNDS = 7, LONG_SIZE = 4 << 20 };

/* Speeds over the defaults', on timings that were taken after a change was proposed. */
struct gain {
    size_t sizes;              /* that were timed, and that the change copies differently */
    size_t size_min, size_max; /* among those */
    double mean, worst;        /* over those */
    double mix;                /* on the mix of short copies */
};

static struct {
    const struct cpu *cpu;
    struct plan defaults;
    struct histogram mix;
    size_t cache_size;      /* a copy of this size or more finds nothing in any cache */
    double deadline;        /* of the present step */
    bool window_is_unknown; /* of `rep movsb` */
    struct ladder ladder;
    struct gain gain; /* of the last line that held up */
} tuning;

/* Otherwise a plan that streams would leave its successor an empty cache, and seem the better for
 * it. Measured on Zen 3: a copy that nearly fills the L3 cache takes five passes to recover. */
static void warm_up(const struct job *job)
{
    const double deadline = now_seconds() + 5e-3;
    for (int pass = 0; pass < 6 && now_seconds() < deadline; pass++)
        run_calls(job, 1);
}

/* Likewise for the warm end of cold copies. The cold end then moves to where no copy has been. */
static void cool_down(const struct job *job)
{
    move_calls_on(job);
    run_calls(job, 1);
    move_calls_on(job);
}

/* Adds to ns[i] the time of one of the task's copies by plans[i]. Ratios within rounds are steadier
 * than times, so it goes by those. */
static void race_plans(struct task task, void (*prepare)(const struct job *), struct turn turn,
                       const struct plan *plans, size_t count, double *ns)
{
    task.work = &(struct work){task.work->open, run_calls, .prepare = prepare};
    struct race race = {.routine_count = count, task.size < LONG_SIZE ? ROUNDS : LONG_ROUNDS, turn};
    for (size_t i = 0; i < count; i++)
        race.routines[i].plan = &plans[i];
    race_add(&race, task, "");
    race_run(&race);
    for (size_t i = 0; i < count; i++)
        ns[i] += row_ns(race.rows, 0).median * row_speedup(race.rows, i).median;
    free(race.rows);
}

static const struct turn ONCE = {.repeats = 1};

/* Sets ns[i], which must be 0, to the time of one copy by plans[i] in one of choose.h's cases. */
static void race_on_size(size_t size, size_t which_case, const struct plan *plans, size_t count,
                         double *ns)
{
    const struct placement at = PLACEMENTS[which_case];
    const struct task task = {&same_calls, size, at.src, .dst = at.dst};
    if (size >= tuning.cache_size) { /* it is cold anyway */
        race_plans(task, NULL, ONCE, plans, count, ns);
    } else if (which_case != COLD_CASE ||
               size < rung_size(0)) { /* so short, no method helps cold */
        race_plans(task, warm_up, (struct turn){.seconds = TURN_SECONDS}, plans, count, ns);
    } else {
        for (enum cold_way way = 0; way < COLD_WAYS; way++)
            race_plans(cold_task(way, size, buffers.dst_size - size, MIB), cool_down, ONCE, plans,
                       count, ns);
        for (size_t i = 0; i < count; i++)
            ns[i] /= COLD_WAYS;
    }
}

/* A plan's speed over the defaults' on short copies of mixed sizes: the worse of independent ones,
 * and of a chain. */
static double speed_on_mix(struct plan plan)
{
    const struct plan plans[] = {plan, tuning.defaults};
    const struct task task = {&mixed_calls, .src_span = 8 * KIB, 8 * KIB, .input = &tuning.mix};
    double apart[2] = {0}, chained[2] = {0};
    race_plans(task, NULL, ONCE, plans, 2, apart);
    race_plans(chain_task(&tuning.mix), NULL, ONCE, plans, 2, chained);
    return fmin(apart[1] / apart[0], chained[1] / chained[0]);
}

static double speed_at_size(struct plan plan, size_t size)
{
    double before[CASE_COUNT], after[CASE_COUNT];
    for (size_t i = 0; i < CASE_COUNT; i++) {
        double ns[2] = {0};
        race_on_size(size, i, (struct plan[]){tuning.defaults, plan}, 2, ns);
        before[i] = ns[0];
        after[i] = ns[1];
    }
    return weighed_ns(before) / weighed_ns(after);
}

/* The best of many noisy timings always looks like a gain. So a line is raced afresh against the
 * defaults, wherever they differ of 8, 12, 16, 24 and so on up to `top`. If it holds up, this notes
 * its gain. The ladder learns where it loses. */
static bool confirm(const struct tunables *tunables, size_t top)
{
    const struct plan plan = smartcopy_plan_make(tuning.cpu, tunables);
    struct gain gain = {.size_min = SIZE_MAX, .mean = 1, .worst = INFINITY};
    for (size_t size = 8; size <= top; size += size / (size % 3 ? 2 : 3)) {
        if (!plans_differ_at(&plan, &tuning.defaults, size))
            continue;
        if (now_seconds() > tuning.deadline)
            return false;
        progress_show("confirming a gain", (size_t)log2((double)size), (size_t)log2((double)top));
        const double speed = speed_at_size(plan, size);
        gain.size_min = smaller(gain.size_min, size);
        gain.size_max = size;
        gain.mean *= pow(speed / gain.mean, 1 / (double)++gain.sizes);
        gain.worst = fmin(gain.worst, speed);
        if (speed < MIN_SPEED)
            ladder_refuse(&tuning.ladder, size);
    }
    gain.mix = speed_on_mix(plan);
    const bool holds = gain.sizes && gain.worst >= MIN_SPEED &&
                       (gain.mean >= WORTHWHILE_GAIN || gain.mix >= MIN_KERNEL_GAIN);
    if (holds)
        tuning.gain = gain;
    return holds;
}

static struct report *add_speed(struct report *part, const char *key, const char *label,
                                double speed)
{
    return report_number(part, key, label, round(speed * 1000) / 1000);
}

/* Returns the tunables that ask for it: none for the default. */
static struct tunables choose_kernel(struct report *report)
{
    report_note(report, "Speed of each kernel over the default's, on a mix of short copies:");
    struct report *const row = report_object(report_table(report), "kernels");
    struct tunables best = {0}, tunables = {0};
    double best_speed = MIN_KERNEL_GAIN;
    for (enum kernel kernel = 0; kernel < KERNEL_COUNT; kernel++) {
        if (!smartcopy_kernel_runs_on(kernel, tuning.cpu))
            continue;
        progress_show("racing the kernels", kernel, KERNEL_COUNT);
        tunable_set(&tunables, TUNABLE_KERNEL, kernel);
        const double speed = kernel == tuning.defaults.kernel
                                 ? 1
                                 : speed_on_mix(smartcopy_plan_make(tuning.cpu, &tunables));
        add_speed(row, smartcopy_kernel_label(kernel), smartcopy_kernel_label(kernel), speed);
        if (speed >= best_speed) {
            best = tunables;
            best_speed = speed;
        }
    }
    tuning.deadline = now_seconds() + STEP_SECONDS;
    return best.given[TUNABLE_KERNEL] && confirm(&best, MIB) ? best : (struct tunables){0};
}

/* A plan has room for one range of distances, which cannot wrap. */
static void find_window(struct report *part, struct tunables *tunables)
{
    static struct sweep sweep = {.role = ROLE_REP_MOVSB};
    sweep.routine = routine_named("rep_movsb", OPERATION_COPY);
    sweeps_run(&sweep, 1, WINDOW_SECONDS);
    if (!sweep.window_count) {
        tuning.window_is_unknown = sweep.noisy;
        report_append(report_string(part, "state", "Slow window", sweep.noisy ? "noisy" : "none"),
                      "%s", sweep.noisy ? ", so rep movsb keeps its sizes" : "");
        return;
    }
    size_t first = DISTANCES - 1, last = 0;
    for (size_t i = 0; i < sweep.window_count; i++) {
        const struct span span = sweep.windows[i].shoulder;
        const bool wraps = span.last < span.first;
        first = wraps ? 0 : smaller(span.first, first);
        last = wraps ? DISTANCES - 1 : larger(span.last, last);
    }
    report_append(report_string(part, "state", "Slow window", "found"), " at d = %zu..%zu", first,
                  last);
    report_count(part, "first", NULL, first);
    report_count(part, "last", NULL, last);
    if (first < tuning.defaults.slow_min || last > tuning.defaults.slow_max) {
        tunable_set(tunables, TUNABLE_SLOW_MIN, first);
        tunable_set(tunables, TUNABLE_SLOW_MAX, last);
    }
}

/* The plan that uses one method wherever it may. Where the window of `rep movsb` is unknown, that
 * is nowhere, and so its sizes stay as they are. */
static struct plan plan_with_method(struct tunables tunables, enum path method)
{
    const bool rep = method == PATH_REP_MOVSB && !tuning.window_is_unknown;
    tunable_set(&tunables, TUNABLE_REP_MOVSB_MIN, rep ? 0 : PLAN_NEVER);
    tunable_set(&tunables, TUNABLE_REP_MOVSB_MAX, PLAN_NEVER);
    tunable_set(&tunables, TUNABLE_PREFETCH_MIN, method == PATH_PREFETCH ? 0 : PLAN_NEVER);
    tunable_set(&tunables, TUNABLE_STREAM_MIN,
                method == PATH_STREAM ? MIN_STREAM_SIZE : PLAN_NEVER);
    return smartcopy_plan_make(tuning.cpu, &tunables);
}

/* Each method's speed over the plain loop's, in the cases from `first` up to `end`. */
static void add_method_speeds(struct report *row, const struct timings *timings, size_t first,
                              size_t end, const char *heading)
{
    for (size_t m = 1; m < METHOD_COUNT; m++) {
        double loop_ns = 0, ns = 0;
        for (size_t i = first; i < end; i++) {
            loop_ns += timings->ns[i][METHODS[m]] > 0 ? timings->ns[i][PATH_FORWARD] : 0;
            ns += timings->ns[i][METHODS[m]];
        }
        const char *const name = smartcopy_path_name(METHODS[m]);
        add_speed(row, name, formatted("%s%s", m > 1 ? "" : heading, name),
                  ns > 0 ? loop_ns / ns : NAN);
    }
}

/* Times the methods at each size up to twice the cache, as far as time and memory allow. */
static void climb_ladder(struct report *report, const struct tunables *base)
{
    struct plan plans[METHOD_COUNT];
    for (size_t m = 0; m < METHOD_COUNT; m++)
        plans[m] = plan_with_method(*base, METHODS[m]);
    struct ladder *const ladder = &tuning.ladder;
    *ladder = (struct ladder){0};
    const size_t top = smaller(2 * tuning.cache_size, buffers.dst_size);
    tuning.deadline = now_seconds() + STEP_SECONDS;
    report_note(report, "Speed of each method over the plain loop's:");
    struct report *const table = report_table(report_list(report, "methods"));
    do {
        const size_t size = rung_size(ladder->rungs);
        struct timings *const timings = &ladder->at[ladder->rungs];
        progress_show("racing the methods", ladder->rungs, MAX_RUNGS);
        for (size_t i = 0; i < CASE_COUNT; i++) {
            double ns[METHOD_COUNT] = {0};
            race_on_size(size, i, plans, METHOD_COUNT, ns);
            for (size_t m = 0; m < METHOD_COUNT; m++)
                if (method_for(&plans[m], size, PLACEMENTS[i]) == METHODS[m])
                    timings->ns[i][METHODS[m]] = ns[m];
        }
        struct report *const row = report_object(table, ITEM);
        report_reword(report_count(row, "size", "size", size), "%s", size_label(size).text);
        add_method_speeds(row, timings, 0, WARM_CASES, "  warm: ");
        add_method_speeds(report_object(row, "cold"), timings, COLD_CASE, CASE_COUNT, "  cold: ");
        ladder->leaves_cache = size > tuning.cache_size;
    } while (rung_size(++ladder->rungs) <= top && now_seconds() < tuning.deadline);
    if (!ladder->leaves_cache)
        report_note(report, "Time or memory ran short, so larger copies keep their defaults.");
}

/* Sizes where a proposal loses keep their method, and the rest is proposed again. */
static struct tunables confirm_thresholds(struct report *report, const struct tunables *base)
{
    tuning.deadline = now_seconds() + 2 * STEP_SECONDS;
    for (int tries = 0; tries < 3; tries++) {
        const struct tunables proposed = choose_thresholds(tuning.cpu, base, &tuning.ladder);
        if (!tries)
            report_string(report, "proposed", "Proposed", tunables_line(tuning.cpu, &proposed));
        if (memcmp(proposed.given, base->given, sizeof base->given) == 0 ||
            confirm(&proposed, rung_size(tuning.ladder.rungs - 1)))
            return proposed;
    }
    return *base;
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

/* Returns the line. */
static const char *tune(struct report *report)
{
    tuning.cpu = &host_get()->cpu;
    tuning.defaults = smartcopy_plan_make(tuning.cpu, &(struct tunables){0});
    tuning.mix = typical_histogram();
    /* Hypervisors report caches of no bytes, or the whole host's. */
    tuning.cache_size = smaller(larger((size_t)tuning.cpu->l3, 32 * MIB), 128 * MIB);
    const size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    const size_t room = larger(smaller(rung_size(MAX_RUNGS - 1), memory / 8), MIB) + PAGE_BYTES;
    pin_to_core();
    buffers_fit(room, room);

    struct tunables tunables = choose_kernel(report);
    report_gap(report);
    find_window(report_object(report, "slow_window"), &tunables);
    report_gap(report);
    climb_ladder(report, &tunables);
    report_gap(report);
    tunables = confirm_thresholds(report, &tunables);
    add_gain(report, &tuning.gain);
    progress_clear();
    return tunables_line(tuning.cpu, &tunables);
}

static int run_tune(int argc, char **argv)
{
    bool as_json = false;
    flags_parse(argc, argv, help, (struct flag[]){JSON_FLAG(&as_json), {0}});
    if (smartcopy_plan_active()->kernel == KERNEL_LIBC)
        fatal("there is nothing to tune: off x86-64, libc does the copying");

    struct report *const report = report_new();
    host_report(report);
    report_gap(report);
    const char *const line = tune(report), *const in_use = getenv(TUNABLES_VARIABLE);
    report_string(report, "tunables", NULL, line);
    if (in_use && *in_use)
        report_lines(report,
                     "The " TUNABLES_VARIABLE " that is set now played no part, and none of its\n"
                     "keys is below. Append those that you want to keep, such as prefault_min.");
    if (as_json) {
        report_finish(report, stdout, true);
    } else {
        report_flush(report, stdout, "#");
        printf(TUNABLES_VARIABLE "=%s\n", line);
    }
    return EXIT_SUCCESS;
}

const struct command tune_command = {"tune", "find the best SMARTCOPY_TUNABLES for this machine",
                                     run_tune};
