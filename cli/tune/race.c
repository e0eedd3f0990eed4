#include "cli/tune/race.h"

#include "base/pages.h"
#include "cli/measure/mix.h"
#include "cli/measure/timing.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { MIX_SPAN = 8 << 10, MIX_ROUNDS = 31 };

/* A long copy averages out its own noise, and takes longer than a turn. */
enum { SHORT_ROUNDS = 31, LONG_ROUNDS = 7 };
#define LONG_SIZE (4 * MIB)
#define MIN_TOP_SIZE MIB

/* A turn of cold copies, unless one is longer. */
#define COLD_TURN_BYTES MIB

static const double TURN_SECONDS = 100e-6;

/* Measured on Zen 3: after non-temporal stores, a copy that nearly fills the L3 cache takes five
 * passes to regain its speed. */
enum { WARM_PASSES = 6 };
static const double MAX_WARM_SECONDS = 5e-3;

struct rig rig_open(const struct cpu *cpu)
{
    /* Hypervisors report caches of no bytes, or the whole host's. */
    struct rig rig = {.rungs = 1};
    rig.cache_size = smaller(larger(cpu->l3, 32 * MIB), 128 * MIB);

    const size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * smartcopy_page_size();
    const size_t room = larger(smaller(rung_size(MAX_RUNGS - 1), memory / 8), MIN_TOP_SIZE);
    while (rung_size(rig.rungs) <= smaller(2 * rig.cache_size, room))
        rig.rungs++;

    rig.buffers = buffers_make(room + PAGE_BYTES);
    struct histogram typical = typical_histogram();
    for (size_t i = 0; i < MIX_COUNT; i++)
        rig.mixes[i] = mix_draw(&typical, MIX_SPAN, i);
    histogram_free(&typical);
    return rig;
}

void rig_close(struct rig *rig)
{
    buffers_free(rig->buffers);
    for (size_t i = 0; i < MIX_COUNT; i++)
        mix_free(rig->mixes[i]);
}

/* Otherwise a plan that streams would leave its successor an empty cache, and seem the better for
 * it. */
static void warm_up(void *job)
{
    const double deadline = now_seconds() + MAX_WARM_SECONDS;
    for (int pass = 0; pass < WARM_PASSES && now_seconds() < deadline; pass++)
        run_calls(job, 1);
}

/* Likewise for the warm end of cold copies. The cold end then moves to where no copy has been. */
static void cool_down(void *job)
{
    move_calls_on(job);
    run_calls(job, 1);
    move_calls_on(job);
}

/* Sets the time of one call by each plan. Ratios within rounds are steadier than times, so all but
 * the first are derived from those. */
static void race_plans(struct workload workload, size_t rounds, void (*prepare)(void *job),
                       const struct plan *plans, size_t count, double *ns)
{
    struct calls_job jobs[MAX_RACERS];
    struct contestant racers[MAX_RACERS];
    for (size_t i = 0; i < count; i++) {
        jobs[i] = (struct calls_job){workload, {.plan = &plans[i]}};
        racers[i] = (struct contestant){
            .run = run_calls, .job = &jobs[i], .prepare = prepare, .repeats = prepare != warm_up};
    }
    race(racers, count, rounds, TURN_SECONDS);
    const double first_ns = contestant_seconds(&racers[0]).median * 1e9 / (double)workload.count;
    for (size_t i = 0; i < count; i++)
        ns[i] = first_ns * contestant_speedup(&racers[0], &racers[i]).median;
}

/* The mean over the three ways. */
static void race_cold(const struct rig *rig, size_t size, size_t rounds, const struct plan *plans,
                      size_t count, double *ns)
{
    for (enum cold_way way = 0; way < COLD_WAYS; way++) {
        const struct workload cold = cold_draw(rig->buffers, way, size, COLD_TURN_BYTES);
        double way_ns[MAX_RACERS];
        race_plans(cold, rounds, cool_down, plans, count, way_ns);
        free(cold.calls);
        for (size_t i = 0; i < count; i++)
            ns[i] = (way ? ns[i] : 0) + way_ns[i] / COLD_WAYS;
    }
}

void race_on_size(const struct rig *rig, size_t size, size_t which_case, const struct plan *plans,
                  size_t count, double *ns)
{
    const size_t rounds = size < LONG_SIZE ? SHORT_ROUNDS : LONG_ROUNDS;
    const bool fits_cache = size < rig->cache_size;
    struct call call = {size, PLACEMENTS[which_case].src, PLACEMENTS[which_case].dst};
    /* A longer copy is cold anyway, and a shorter one waits for memory however it is made. */
    if (which_case == COLD_CASE && fits_cache && size >= rung_size(0))
        race_cold(rig, size, rounds, plans, count, ns);
    else
        race_plans(one_call(rig->buffers, &call), rounds, fits_cache ? warm_up : NULL, plans, count,
                   ns);
}

void race_on_mix(const struct rig *rig, const struct plan *plans, size_t count, double *speeds)
{
    for (size_t mix = 0; mix < MIX_COUNT; mix++) {
        double ns[MAX_RACERS] = {0};
        race_plans(rig->mixes[mix], MIX_ROUNDS, NULL, plans, count, ns);
        for (size_t i = 0; i < count; i++)
            speeds[i] = fmin(mix ? speeds[i] : INFINITY, ns[0] / ns[i]);
    }
}
