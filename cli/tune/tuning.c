#include "cli/tune/tuning.h"

#include "cli/race/calls.h"
#include "cli/race/histogram.h"
#include "cli/race/race.h"
#include "cli/util/memory.h"
#include "cli/util/terminal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

struct session {
    const struct cpu *cpu;
    struct plan defaults;
    struct buffers buffers;
    size_t cache_size; /* a copy of this size or more finds nothing in any cache */
    double deadline;   /* of the present step */
    struct tuning *tuning;
};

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

static struct race race_of(const struct plan *plans, size_t count, size_t rounds)
{
    struct race race = {.routine_count = count, .rounds = rounds, .turn.repeats = 1};
    for (size_t i = 0; i < count; i++)
        race.routines[i].plan = &plans[i];
    return race;
}

/* Sets ns[i] to the time of one copy by plans[i], in one of the cases of choose.h. */
static void race_on_size(struct session *session, size_t size, size_t which_case,
                         const struct plan *plans, size_t count, double *ns)
{
    static const size_t cold_turn_bytes = MIB;
    struct race race = race_of(plans, count, size < LONG_SIZE ? ROUNDS : LONG_ROUNDS);
    const bool fits_cache = size < session->cache_size;
    /* A longer copy is cold anyway, and a shorter one waits for memory however it is made. */
    const bool is_cold = which_case == COLD_CASE && fits_cache && size >= rung_size(0);
    const struct placement at = PLACEMENTS[which_case];
    struct work work = is_cold ? scattered_calls : one_call;
    if (is_cold) {
        work.prepare = cool_down;
        for (enum cold_way way = 0; way < COLD_WAYS; way++)
            race_add(&race, &work,
                     cold_task(way, size, session->buffers.dst_size - size, &cold_turn_bytes),
                     "cold");
    } else {
        race_add(&race, &work, (struct task){size, at.src, .dst = at.dst}, "warm");
        if (fits_cache) {
            work.prepare = warm_up;
            race.turn = (struct turn){.seconds = TURN_SECONDS};
        }
    }
    race_run(&race, &session->buffers);

    /* The mean over the rows. Ratios within rounds are steadier than times, so it goes by those. */
    for (size_t i = 0; i < count; i++) {
        ns[i] = 0;
        for (const struct row *row = race.rows; row < race.rows + race.row_count; row++)
            ns[i] += row_ns(row, 0).median * row_speedup(row, i).median / (double)race.row_count;
    }
    race_free(&race);
}

/* A plan's speed over the defaults' on short copies of mixed sizes: the worse of independent ones,
 * and of a chain. */
static double speed_on_mix(struct session *session, struct plan plan)
{
    const struct plan plans[] = {plan, session->defaults};
    struct race race = race_of(plans, 2, ROUNDS);
    struct histogram typical = typical_histogram();
    const struct task task = {.src_span = 8 * KIB, .dst_span = 8 * KIB, .input = &typical};
    race_add(&race, &mixed_calls, task, "mix");
    race_add(&race, &chained_calls, task, "chain");
    race_run(&race, &session->buffers);
    const double speed =
        fmin(row_speedup(&race.rows[0], 1).median, row_speedup(&race.rows[1], 1).median);
    race_free(&race);
    histogram_free(&typical);
    return speed;
}

static double speed_at_size(struct session *session, struct plan plan, size_t size)
{
    double before[CASE_COUNT], after[CASE_COUNT], ns[2];
    for (size_t i = 0; i < CASE_COUNT; i++) {
        race_on_size(session, size, i, (struct plan[]){session->defaults, plan}, 2, ns);
        before[i] = ns[0];
        after[i] = ns[1];
    }
    return weighed_ns(before) / weighed_ns(after);
}

/* The best of many noisy timings always looks like a gain. So a line is raced afresh against the
 * defaults, wherever they differ of 8, 12, 16, 24 and so on up to `top`. If it holds up, this notes
 * its gain. The ladder learns where it loses. */
static bool confirm(struct session *session, const struct tunables *tunables, size_t top)
{
    const struct plan plan = smartcopy_plan_make(session->cpu, tunables);
    struct gain gain = {.size_min = SIZE_MAX, .mean = 1, .worst = INFINITY};
    for (size_t size = 8; size <= top; size += size / (size % 3 ? 2 : 3)) {
        if (!plans_differ_at(&plan, &session->defaults, size))
            continue;
        if (now_seconds() > session->deadline)
            return false;
        progress_show("confirming a gain", (size_t)log2((double)size), (size_t)log2((double)top));
        const double speed = speed_at_size(session, plan, size);
        gain.size_min = smaller(gain.size_min, size);
        gain.size_max = size;
        gain.mean *= pow(speed / gain.mean, 1 / (double)++gain.sizes);
        gain.worst = fmin(gain.worst, speed);
        if (speed < MIN_SPEED)
            ladder_refuse(&session->tuning->ladder, size);
    }
    gain.mix = speed_on_mix(session, plan);
    const bool holds = gain.sizes && gain.worst >= MIN_SPEED &&
                       (gain.mean >= WORTHWHILE_GAIN || gain.mix >= MIN_KERNEL_GAIN);
    if (holds)
        session->tuning->gain = gain;
    return holds;
}

/* Returns the tunables that ask for it: none for the default. */
static struct tunables choose_kernel(struct session *session)
{
    double *const speeds = session->tuning->kernel_speed, best_speed = MIN_KERNEL_GAIN;
    struct tunables best = {0}, tunables = {0};
    for (enum kernel kernel = 0; kernel < KERNEL_COUNT; kernel++) {
        progress_show("racing the kernels", kernel, KERNEL_COUNT);
        tunable_set(&tunables, TUNABLE_KERNEL, kernel);
        if (kernel == session->defaults.kernel)
            speeds[kernel] = 1;
        else if (smartcopy_kernel_runs_on(kernel, session->cpu))
            speeds[kernel] = speed_on_mix(session, smartcopy_plan_make(session->cpu, &tunables));
        if (speeds[kernel] >= best_speed) {
            best = tunables;
            best_speed = speeds[kernel];
        }
    }
    session->deadline = now_seconds() + STEP_SECONDS;
    return best.given[TUNABLE_KERNEL] && confirm(session, &best, MIB) ? best : (struct tunables){0};
}

/* A plan has room for one range of distances, which cannot wrap. */
static void find_window(const struct session *session, struct tunables *tunables)
{
    struct tuning *const tuning = session->tuning;
    struct sweep *const sweep = xcalloc(1, sizeof *sweep);
    sweep->routine = routine_named("rep_movsb", OPERATION_COPY);
    sweep->role = ROLE_REP_MOVSB;
    sweeps_run(sweep, 1, WINDOW_SECONDS);
    struct span hull = {DISTANCES - 1, 0};
    for (size_t i = 0; i < sweep->window_count; i++) {
        const struct span span = sweep->windows[i].shoulder;
        const bool wraps = span.last < span.first;
        hull.first = wraps ? 0 : (unsigned)smaller(span.first, hull.first);
        hull.last = wraps ? DISTANCES - 1 : (unsigned)larger(span.last, hull.last);
    }
    tuning->window = hull;
    tuning->window_state = sweep->window_count ? WINDOW_FOUND
                           : sweep->noisy      ? WINDOW_UNKNOWN
                                               : WINDOW_NONE;
    if (sweep->window_count &&
        (hull.first < session->defaults.slow_min || hull.last > session->defaults.slow_max)) {
        tunable_set(tunables, TUNABLE_SLOW_MIN, hull.first);
        tunable_set(tunables, TUNABLE_SLOW_MAX, hull.last);
    }
    free(sweep);
}

/* The plan that uses one method wherever it may. Where the window of `rep movsb` is unknown, that
 * is nowhere, and so its sizes stay as they are. */
static struct plan plan_with_method(const struct session *session, struct tunables tunables,
                                    enum path method)
{
    const bool rep = method == PATH_REP_MOVSB && session->tuning->window_state != WINDOW_UNKNOWN;
    tunable_set(&tunables, TUNABLE_REP_MOVSB_MIN, rep ? 0 : PLAN_NEVER);
    tunable_set(&tunables, TUNABLE_REP_MOVSB_MAX, PLAN_NEVER);
    tunable_set(&tunables, TUNABLE_PREFETCH_MIN, method == PATH_PREFETCH ? 0 : PLAN_NEVER);
    tunable_set(&tunables, TUNABLE_STREAM_MIN,
                method == PATH_STREAM ? MIN_STREAM_SIZE : PLAN_NEVER);
    return smartcopy_plan_make(session->cpu, &tunables);
}

/* Times the methods at each size up to twice the cache, as far as time and memory allow. */
static void climb_ladder(struct session *session, const struct tunables *base)
{
    struct plan plans[METHOD_COUNT];
    for (size_t m = 0; m < METHOD_COUNT; m++)
        plans[m] = plan_with_method(session, *base, METHODS[m]);
    struct ladder *const ladder = &session->tuning->ladder;
    *ladder = (struct ladder){0};
    const size_t top = smaller(2 * session->cache_size, session->buffers.dst_size);
    session->deadline = now_seconds() + STEP_SECONDS;
    do {
        const size_t size = rung_size(ladder->rungs);
        progress_show("racing the methods", ladder->rungs, MAX_RUNGS);
        for (size_t i = 0; i < CASE_COUNT; i++) {
            double ns[METHOD_COUNT];
            race_on_size(session, size, i, plans, METHOD_COUNT, ns);
            for (size_t m = 0; m < METHOD_COUNT; m++)
                if (method_for(&plans[m], size, PLACEMENTS[i]) == METHODS[m])
                    ladder->at[ladder->rungs].ns[i][METHODS[m]] = ns[m];
        }
        ladder->leaves_cache = size > session->cache_size;
    } while (rung_size(++ladder->rungs) <= top && now_seconds() < session->deadline);
}

/* Sizes where a proposal loses keep their method, and the rest is proposed again. */
static struct tunables confirm_thresholds(struct session *session, const struct tunables *base)
{
    const struct ladder *const ladder = &session->tuning->ladder;
    session->deadline = now_seconds() + 2 * STEP_SECONDS;
    for (int tries = 0; tries < 3; tries++) {
        const struct tunables proposed = choose_thresholds(session->cpu, base, ladder);
        if (!tries)
            session->tuning->proposed = tunables_line(session->cpu, &proposed);
        if (memcmp(proposed.given, base->given, sizeof base->given) == 0 ||
            confirm(session, &proposed, rung_size(ladder->rungs - 1)))
            return proposed;
    }
    return *base;
}

void tuning_run(struct tuning *tuning, const struct cpu *cpu)
{
    *tuning = (struct tuning){0};
    struct tunables base = {0};
    /* Hypervisors report caches of no bytes, or the whole host's. */
    struct session session = {cpu, smartcopy_plan_make(cpu, &base),
                              .cache_size = smaller(larger((size_t)cpu->l3, 32 * MIB), 128 * MIB),
                              .tuning = tuning};
    const size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    const size_t room = larger(smaller(rung_size(MAX_RUNGS - 1), memory / 8), MIB) + PAGE_BYTES;
    pin_to_core();
    buffers_fit(&session.buffers, room, room);
    base = choose_kernel(&session);
    find_window(&session, &base);
    climb_ladder(&session, &base);
    const struct tunables confirmed = confirm_thresholds(&session, &base);
    tuning->line = tunables_line(cpu, &confirmed);
    progress_clear();
    buffers_free(&session.buffers);
}
