#include "cli/tune/tuning.h"

#include "cli/race/timing.h"
#include "cli/tune/rig.h"
#include "cli/util/memory.h"
#include "cli/util/terminal.h"
#include "cli/util/units.h"

#include <math.h>
#include <stdlib.h>

/* A forced kernel costs an eagerly bound program a few cycles a call, which no race here pays. */
static const double MIN_KERNEL_GAIN = 1.10;

/* No rung is started after its step has run this long. The next could take as long again, and the
 * three limits add up so that tuning ends within 30 seconds. */
static const double WINDOW_SECONDS = 3, LADDER_SECONDS = 6;

/* Non-temporal stores leave the reader of a copy to fetch it from memory, which no race sees. So
 * they are tried only from the least size at which any default uses them. */
#define MIN_STREAM_SIZE (4 * MIB)

struct session {
    const struct cpu *cpu;
    struct rig *rig;
    struct plan defaults;
    struct tuning *tuning;
};

static void gain_add(struct gain *gain, size_t size, double speed)
{
    if (!gain->sizes)
        *gain = (struct gain){.size_min = size, .mean = 1, .worst = speed};
    gain->sizes++;
    gain->size_min = smaller(gain->size_min, size);
    gain->size_max = larger(gain->size_max, size);
    gain->mean *= pow(speed / gain->mean, 1 / (double)gain->sizes);
    gain->worst = fmin(gain->worst, speed);
}

static double speed_on_mix(const struct session *session, struct plan plan)
{
    double speeds[2];
    race_on_mix(session->rig, (struct plan[]){session->defaults, plan}, 2, speeds);
    return speeds[1];
}

/* Races another kernel against the default at 8, 12, 16, 24 and so on up to a MiB. */
static struct gain try_kernel(const struct session *session, struct plan plan)
{
    struct gain gain = {0};
    for (size_t size = 8; size <= MIB; size += size / (size % 3 ? 2 : 3)) {
        progress_show("trying another kernel", (size_t)log2((double)size), (size_t)log2(MIB));
        double before[CASE_COUNT], after[CASE_COUNT], ns[2];
        for (size_t i = 0; i < CASE_COUNT; i++) {
            race_on_size(session->rig, size, i, (struct plan[]){session->defaults, plan}, 2, ns);
            before[i] = ns[0];
            after[i] = ns[1];
        }
        gain_add(&gain, size, weighed_ns(before) / weighed_ns(after));
    }
    gain.mix = speed_on_mix(session, plan);
    return gain;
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
    race_on_mix(session->rig, plans, count, speeds);
    for (size_t i = 0; i < count; i++) {
        session->tuning->kernel_speed[plans[i].kernel] = speeds[i];
        best = speeds[i] > speeds[best] ? i : best;
    }

    session->tuning->kernel = session->defaults.kernel;
    if (speeds[best] < MIN_KERNEL_GAIN)
        return;
    const struct gain gain = try_kernel(session, plans[best]);
    if (gain.mix >= MIN_KERNEL_GAIN && gain.worst >= MIN_SPEED) {
        session->tuning->gain = gain;
        session->tuning->kernel = plans[best].kernel;
        tunable_set(tunables, TUNABLE_KERNEL, plans[best].kernel);
    }
}

/* A plan has room for one range of distances, which cannot wrap. */
static struct span span_of_windows(const struct sweep *sweep)
{
    struct span hull = {DISTANCES - 1, 0};
    for (size_t i = 0; i < sweep->window_count; i++) {
        const struct span span = sweep->windows[i].shoulder;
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
    sweep->routine = routine_named("rep_movsb", OPERATION_COPY);
    sweep->role = ROLE_REP_MOVSB;
    sweeps_run(sweep, 1, WINDOW_SECONDS);

    tuning->window_state = sweep->noisy ? WINDOW_UNKNOWN : WINDOW_NONE;
    if (sweep->window_count) {
        tuning->window_state = WINDOW_FOUND;
        tuning->window = span_of_windows(sweep);
        if (tuning->window.first < session->defaults.slow_min ||
            tuning->window.last > session->defaults.slow_max) {
            tunable_set(tunables, TUNABLE_SLOW_MIN, tuning->window.first);
            tunable_set(tunables, TUNABLE_SLOW_MAX, tuning->window.last);
        }
    }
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

/* Where its window is unknown, `rep movsb` is not timed, and so its sizes stay as they are. */
static void time_methods(const struct session *session, const struct tunables *base, size_t size,
                         struct timings *timings)
{
    const bool window_known = session->tuning->window_state != WINDOW_UNKNOWN;
    for (size_t i = 0; i < CASE_COUNT; i++) {
        struct plan plans[METHOD_COUNT];
        size_t count = 0;
        for (size_t m = 0; m < METHOD_COUNT; m++) {
            plans[count] = plan_with_method(session->cpu, *base, METHODS[m]);
            count += method_for(&plans[count], size, PLACEMENTS[i]) == METHODS[m] &&
                     (METHODS[m] != PATH_REP_MOVSB || window_known);
        }
        double ns[METHOD_COUNT];
        race_on_size(session->rig, size, i, plans, count, ns);
        for (size_t k = 0; k < count; k++)
            timings->ns[i][method_for(&plans[k], size, PLACEMENTS[i])] = ns[k];
    }
}

static void climb_ladder(const struct session *session, const struct tunables *base)
{
    struct ladder *const ladder = &session->tuning->ladder;
    const double deadline = now_seconds() + LADDER_SECONDS;
    do {
        progress_show("racing the methods", ladder->rungs, session->rig->rungs);
        time_methods(session, base, rung_size(ladder->rungs), &ladder->at[ladder->rungs]);
    } while (++ladder->rungs < session->rig->rungs && now_seconds() < deadline);
    ladder->leaves_cache = rung_size(ladder->rungs - 1) > session->rig->cache_size;
}

/* The best of many noisy timings always looks like a gain, so what the proposal changes is timed
 * again, at other sizes. Returns the changes that hold up, and notes their gain. */
static struct tunables confirm(const struct session *session, const struct tunables *base,
                               const struct tunables *proposed)
{
    struct ladder *const ladder = &session->tuning->ladder;
    const struct plan before = smartcopy_plan_make(session->cpu, base);
    const struct plan proposal = smartcopy_plan_make(session->cpu, proposed);
    choose_fresh_sizes(ladder, &proposal, &before);
    const double deadline = now_seconds() + LADDER_SECONDS;
    for (size_t rung = 0; rung < ladder->rungs && now_seconds() < deadline; rung++) {
        progress_show("confirming the gains", rung, ladder->rungs);
        if (plans_differ_at(&proposal, &before, ladder->fresh_sizes[rung]))
            time_methods(session, base, ladder->fresh_sizes[rung], &ladder->fresh[rung]);
    }

    const struct tunables confirmed = confirm_thresholds(session->cpu, base, ladder);
    const struct plan after = smartcopy_plan_make(session->cpu, &confirmed);
    struct gain *const gain = &session->tuning->gain;
    for (size_t rung = 0; rung < ladder->rungs; rung++) {
        const size_t size = ladder->fresh_sizes[rung];
        if (plans_differ_at(&after, &before, size))
            gain_add(gain, size, plan_speed(&after, &before, size, &ladder->fresh[rung]));
    }
    if (gain->sizes)
        gain->mix = speed_on_mix(session, after);
    return confirmed;
}

void tuning_run(struct tuning *tuning, const struct cpu *cpu)
{
    *tuning = (struct tuning){0};
    struct tunables base = {0};
    pin_to_core();
    struct rig rig = rig_open(cpu);
    const struct session session = {cpu, &rig, smartcopy_plan_make(cpu, &base), tuning};
    choose_kernel(&session, &base);
    find_window(&session, &base);
    climb_ladder(&session, &base);
    const struct tunables proposed = propose_thresholds(cpu, &base, &tuning->ladder);
    const struct tunables confirmed = confirm(&session, &base, &proposed);
    tuning->proposed = tunables_line(cpu, &proposed);
    tuning->line = tunables_line(cpu, &confirmed);
    progress_clear();
    rig_close(&rig);
}
