#include "cli/tune/tuning.h"

#include "cli/measure/timing.h"
#include "cli/measure/windows.h"
#include "cli/tune/race.h"
#include "cli/util/memory.h"
#include "cli/util/terminal.h"
#include "cli/util/units.h"

#include <math.h>
#include <stdlib.h>

/* A forced kernel costs an eagerly bound program a few cycles a call, which no race here pays. */
static const double MIN_KERNEL_GAIN = 1.10;
static const double MIN_GAIN = 1.03, MIN_SPEED = 0.98;

/* No rung is started after its step has run this long. The next could take as long again, and the
 * three limits add up so that tuning ends within 30 seconds. */
static const double WINDOW_SECONDS = 3, LADDER_SECONDS = 6;

/* Non-temporal stores would rob the reader of a copy that fits any L2 cache, which no race sees. */
#define MIN_STREAM_SIZE (2 * MIB)
#define MIN_COMPARED_SIZE 8

struct session {
    const struct cpu *cpu;
    struct rig rig;
    struct plan defaults;
    struct tuning *tuning;
};

bool is_clear_gain(const struct comparison *comparison)
{
    return comparison->mean >= MIN_GAIN && comparison->worst >= MIN_SPEED &&
           comparison->mix >= MIN_SPEED;
}

static void compare_case(const struct session *session, const struct plan pair[2], size_t size,
                         struct placement placement, struct comparison *comparison)
{
    if (pair[0].kernel == pair[1].kernel &&
        method_for(&pair[0], size, placement) == method_for(&pair[1], size, placement))
        return;
    double speeds[2];
    race_on_size(&session->rig, size, placement, pair, 2, speeds);
    const double before = (double)comparison->cases++;
    comparison->mean = exp((log(comparison->mean) * before + log(speeds[1])) / (before + 1));
    comparison->worst = before > 0 ? fmin(comparison->worst, speeds[1]) : speeds[1];
    comparison->size_min = before > 0 ? comparison->size_min : size;
    comparison->size_max = size;
}

/* Races a plan against the defaults on the rungs, half way between them, and on shorter copies. */
static struct comparison compare(const struct session *session, struct plan plan, size_t max_size,
                                 const char *purpose)
{
    const struct tuning *const tuning = session->tuning;
    const struct plan pair[2] = {session->defaults, plan};
    struct comparison comparison = {.mean = 1, .worst = 1, .mix = 1};
    for (size_t size = MIN_COMPARED_SIZE; size <= max_size; size += size / (size % 3 ? 2 : 3)) {
        progress_show(purpose, (size_t)log2((double)size), (size_t)log2((double)max_size));
        for (size_t i = 0; i < PLACEMENT_COUNT; i++)
            compare_case(session, pair, size, PLACEMENTS[i], &comparison);
        if (tuning->window_state == WINDOW_FOUND)
            compare_case(session, pair, size, (struct placement){0, tuning->window.last},
                         &comparison);
    }
    if (comparison.cases) {
        double speeds[2];
        race_on_mix(&session->rig, pair, 2, speeds);
        comparison.mix = speeds[1];
    }
    return comparison;
}

static struct plan plan_with_kernel(const struct cpu *cpu, enum kernel kernel)
{
    struct tunables tunables = {0};
    tunable_set(&tunables, TUNABLE_KERNEL, kernel);
    return smartcopy_plan_make(cpu, &tunables);
}

static void choose_kernel(const struct session *session, struct tunables *tunables)
{
    progress_show("racing the kernels", 0, 1);
    struct plan plans[MAX_RACERS] = {session->defaults};
    size_t count = 1, best = 0;
    for (enum kernel kernel = 0; kernel < KERNEL_COUNT; kernel++)
        if (kernel != session->defaults.kernel && smartcopy_kernel_runs_on(kernel, session->cpu))
            plans[count++] = plan_with_kernel(session->cpu, kernel);

    double speeds[MAX_RACERS];
    race_on_mix(&session->rig, plans, count, speeds);
    for (size_t i = 0; i < count; i++) {
        session->tuning->kernel_speed[plans[i].kernel] = speeds[i];
        best = speeds[i] > speeds[best] ? i : best;
    }

    session->tuning->kernel = session->defaults.kernel;
    if (speeds[best] < MIN_KERNEL_GAIN)
        return;
    const struct comparison again = compare(session, plans[best], MIB, "trying another kernel");
    if (again.mix >= MIN_KERNEL_GAIN && is_clear_gain(&again)) {
        session->tuning->kernel = plans[best].kernel;
        tunable_set(tunables, TUNABLE_KERNEL, plans[best].kernel);
    }
}

/* A plan has room for one range of distances, which cannot wrap. */
static struct span span_of_windows(const struct findings *findings)
{
    struct span hull = {DISTANCES - 1, 0};
    for (size_t i = 0; i < findings->window_count; i++) {
        const struct span span = findings->windows[i].shoulder;
        if (span.last < span.first)
            return (struct span){0, DISTANCES - 1};
        hull.first = span.first < hull.first ? span.first : hull.first;
        hull.last = span.last > hull.last ? span.last : hull.last;
    }
    return hull;
}

static void find_window(const struct session *session, struct tunables *tunables)
{
    struct tuning *const tuning = session->tuning;
    struct sweep *const sweep = xcalloc(1, sizeof *sweep);
    struct findings *const findings = xcalloc(1, sizeof *findings);
    sweep->routine = routine_rep_movsb();
    sweep->role = ROLE_REP_MOVSB;
    sweeps_run(sweep, 1, WINDOW_SECONDS);
    analyse_sweep(findings, sweep);

    tuning->window_state = findings->noisy ? WINDOW_UNKNOWN : WINDOW_NONE;
    if (findings->window_count) {
        tuning->window_state = WINDOW_FOUND;
        tuning->window = span_of_windows(findings);
        if (tuning->window.first < session->defaults.slow_min ||
            tuning->window.last > session->defaults.slow_max) {
            tunable_set(tunables, TUNABLE_SLOW_MIN, tuning->window.first);
            tunable_set(tunables, TUNABLE_SLOW_MAX, tuning->window.last);
        }
    }
    free(findings);
    free(sweep);
}

/* The plan that uses one method wherever it may. */
static struct plan plan_with_method(const struct cpu *cpu, struct tunables tunables,
                                    enum path method)
{
    tunable_set(&tunables, TUNABLE_REP_MOVSB_MIN, method == PATH_REP_MOVSB ? 0 : PLAN_NEVER);
    tunable_set(&tunables, TUNABLE_REP_MOVSB_MAX, PLAN_NEVER);
    tunable_set(&tunables, TUNABLE_PREFETCH_MIN, method == PATH_PREFETCH ? 0 : PLAN_NEVER);
    tunable_set(&tunables, TUNABLE_STREAM_MIN,
                method == PATH_STREAM ? MIN_STREAM_SIZE : PLAN_NEVER);
    return smartcopy_plan_make(cpu, &tunables);
}

static void race_methods(const struct session *session, const struct tunables *base, size_t size,
                         struct placement placement, double speed[PATH_COUNT])
{
    struct plan plans[METHOD_COUNT];
    size_t count = 0;
    for (size_t m = 0; m < METHOD_COUNT; m++) {
        plans[count] = plan_with_method(session->cpu, *base, METHODS[m]);
        count += method_for(&plans[count], size, placement) == METHODS[m];
    }
    double speeds[METHOD_COUNT];
    race_on_size(&session->rig, size, placement, plans, count, speeds);
    for (size_t i = 0; i < count; i++)
        speed[method_for(&plans[i], size, placement)] = speeds[i];
}

static void climb_ladder(const struct session *session, const struct tunables *base)
{
    struct ladder *const ladder = &session->tuning->ladder;
    const double deadline = now_seconds() + LADDER_SECONDS;
    do {
        progress_show("racing the methods", ladder->rungs, session->rig.rungs);
        for (size_t i = 0; i < PLACEMENT_COUNT; i++)
            race_methods(session, base, rung_size(ladder->rungs), PLACEMENTS[i],
                         ladder->speed[ladder->rungs][i]);
    } while (++ladder->rungs < session->rig.rungs && now_seconds() < deadline);
    ladder->leaves_cache = rung_size(ladder->rungs - 1) > session->rig.cache_size;
}

/* It is the line that is tested, as the library will read it, and on timings that had no part in
 * choosing it: the best of many noisy timings always looks like a gain. */
static void confirm(const struct session *session, const struct tunables *chosen)
{
    struct tuning *const tuning = session->tuning;
    char *const line = tunables_line(session->cpu, chosen);
    const struct tunables read = smartcopy_tunables_parse(line, session->cpu, NULL, NULL);
    free(line);
    tuning->gain = compare(session, smartcopy_plan_make(session->cpu, &read),
                           rung_size(tuning->ladder.rungs - 1), "confirming the gain");
    tuning->confirmed = is_clear_gain(&tuning->gain);
    tuning->line = tunables_line(session->cpu, tuning->confirmed ? chosen : &(struct tunables){0});
}

void tuning_run(struct tuning *tuning, const struct cpu *cpu)
{
    *tuning = (struct tuning){0};
    struct tunables tunables = {0};
    struct session session = {cpu, rig_open(cpu), smartcopy_plan_make(cpu, &tunables), tuning};
    choose_kernel(&session, &tunables);
    find_window(&session, &tunables);
    climb_ladder(&session, &tunables);
    tunables = choose_thresholds(cpu, &tunables, &tuning->ladder);
    confirm(&session, &tunables);
    progress_clear();
    rig_close(&session.rig);
}
