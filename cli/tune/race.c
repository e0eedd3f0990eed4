#include "cli/tune/race.h"

#include "cli/measure/mix.h"
#include "cli/measure/timing.h"
#include "cli/util/memory.h"
#include "cli/util/units.h"

#include <math.h>
#include <unistd.h>

enum { MIX_SPAN = 8 << 10, MIX_ROUNDS = 31 };

/* A long copy averages out its own noise, and takes longer than a turn. */
enum { SHORT_ROUNDS = 31, LONG_ROUNDS = 7 };
#define LONG_SIZE (4 * MIB)
#define MIN_TOP_SIZE MIB

static const double TURN_SECONDS = 100e-6;

/* Measured on Zen 3: after non-temporal stores, a copy that nearly fills the L3 cache takes five
 * passes to regain its speed. */
enum { WARM_PASSES = 6 };
static const double MAX_WARM_SECONDS = 5e-3;

struct rig rig_open(const struct cpu *cpu)
{
    /* Hypervisors report caches of no bytes, or the whole host's. */
    struct rig rig = {.rungs = 1};
    rig.cache_size = (size_t)fmin(fmax((double)cpu->l3, 32 * MIB), 128 * MIB);

    const double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    const double top = fmax(fmin(2 * (double)rig.cache_size, memory / 8), MIN_TOP_SIZE);
    while ((double)rung_size(rig.rungs) <= top)
        rig.rungs++;

    rig.buffers = buffers_make(rung_size(rig.rungs - 1) + PAGE_BYTES);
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

static void warm_up(void *job)
{
    const double deadline = now_seconds() + MAX_WARM_SECONDS;
    for (int pass = 0; pass < WARM_PASSES && now_seconds() < deadline; pass++)
        run_calls(job, 1);
}

/* Without `warm`, a plan that streams would leave its successor an empty cache, and seem the better
 * for it. */
static void race_plans(struct workload workload, size_t rounds, bool warm, const struct plan *plans,
                       size_t count, double *speeds)
{
    struct calls_job jobs[MAX_RACERS];
    struct contestant racers[MAX_RACERS];
    for (size_t i = 0; i < count; i++) {
        jobs[i] = (struct calls_job){.workload = workload, .plan = &plans[i]};
        racers[i] = (struct contestant){
            .run = run_calls, .job = &jobs[i], .prepare = warm ? warm_up : NULL, .repeats = !warm};
    }
    race(racers, count, rounds, TURN_SECONDS);
    for (size_t i = 0; i < count; i++)
        speeds[i] = contestant_speedup(&racers[i], &racers[0]).median;
}

void race_on_size(const struct rig *rig, size_t size, struct placement placement,
                  const struct plan *plans, size_t count, double *speeds)
{
    struct call call = {size, placement.src, placement.dst};
    race_plans(one_call(rig->buffers, &call), size < LONG_SIZE ? SHORT_ROUNDS : LONG_ROUNDS,
               size < rig->cache_size, plans, count, speeds);
}

void race_on_mix(const struct rig *rig, const struct plan *plans, size_t count, double *speeds)
{
    for (size_t mix = 0; mix < MIX_COUNT; mix++) {
        double on_mix[MAX_RACERS];
        race_plans(rig->mixes[mix], MIX_ROUNDS, false, plans, count, on_mix);
        for (size_t i = 0; i < count; i++)
            speeds[i] = mix ? fmin(speeds[i], on_mix[i]) : on_mix[i];
    }
}
