#include "cli/tune/track.h"

#include "cli/measure/timing.h"
#include "cli/util/memory.h"
#include "cli/util/units.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { MIX_CALLS = 1 << 15, MIX_SPAN = 8 << 10, MIX_MAX_SIZE = 16 << 10, MIX_ROUNDS = 61 };

/* A long copy averages out its own noise, and takes longer than a turn. */
enum { SHORT_ROUNDS = 31, LONG_ROUNDS = 7 };
#define LONG_SIZE (4 * MIB)
#define MIN_TOP_SIZE MIB /* the mixes need room too */

static const double TURN_SECONDS = 100e-6;

/* Measured on Zen 3: after non-temporal stores, a copy that nearly fills the L3 cache takes five
 * passes to regain its speed. */
enum { WARM_PASSES = 6 };
static const double MAX_WARM_SECONDS = 5e-3;

/* As in programs, most copies are under 64 bytes, and each doubling beyond is rarer. */
static size_t draw_size(unsigned short seed[3])
{
    size_t bound = 16;
    while (bound < MIX_MAX_SIZE && erand48(seed) < 0.6)
        bound *= 2;
    return (size_t)nrand48(seed) % bound;
}

/* Between two halves of one buffer: always the same way or, in a chain, to and fro. */
static struct copy_call *make_mix(bool chained)
{
    enum { HALF = MIX_SPAN + MIX_MAX_SIZE };
    unsigned short seed[3] = {1, 2, 3};
    struct copy_call *const calls = xcalloc(MIX_CALLS, sizeof *calls);
    for (size_t i = 0; i < MIX_CALLS; i++) {
        calls[i].size = draw_size(seed);
        calls[i].src = chained && i ? calls[i - 1].dst : (size_t)nrand48(seed) % MIX_SPAN;
        calls[i].dst = (calls[i].src < HALF ? HALF : 0) + (size_t)nrand48(seed) % MIX_SPAN;
    }
    return calls;
}

static size_t buffer_size(const struct track *track)
{
    return rung_size(track->rungs - 1) + PAGE_BYTES;
}

struct track track_open(const struct cpu *cpu)
{
    /* Hypervisors report caches of no bytes, or the whole host's. */
    struct track track = {.rungs = 1};
    track.cache_size = (size_t)fmin(fmax((double)cpu->l3, 32 * MIB), 128 * MIB);

    const double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    const double top = fmax(fmin(2 * (double)track.cache_size, memory / 8), MIN_TOP_SIZE);
    while ((double)rung_size(track.rungs) <= top)
        track.rungs++;

    track.src = touched_alloc(buffer_size(&track), 1);
    track.dst = touched_alloc(buffer_size(&track), 2);
    for (size_t i = 0; i < MIX_COUNT; i++)
        track.mixes[i] = make_mix(i);
    return track;
}

void track_close(struct track *track)
{
    touched_free(track->src, buffer_size(track));
    touched_free(track->dst, buffer_size(track));
    for (size_t i = 0; i < MIX_COUNT; i++)
        free(track->mixes[i]);
}

static void warm_up(void *job)
{
    const double deadline = now_seconds() + MAX_WARM_SECONDS;
    for (int pass = 0; pass < WARM_PASSES && now_seconds() < deadline; pass++)
        run_copies(job, 1);
}

/* Without `warm`, a plan that streams would leave its successor an empty cache, and seem the better
 * for it. */
static void race_plans(struct copy_job job, size_t rounds, bool warm, const struct plan *plans,
                       size_t count, double *speeds)
{
    struct copy_job jobs[MAX_RACERS];
    struct contestant racers[MAX_RACERS];
    for (size_t i = 0; i < count; i++) {
        jobs[i] = job;
        jobs[i].plan = &plans[i];
        racers[i] = (struct contestant){
            .run = run_copies, .job = &jobs[i], .prepare = warm ? warm_up : NULL, .repeats = !warm};
    }
    race(racers, count, rounds, TURN_SECONDS);
    for (size_t i = 0; i < count; i++)
        speeds[i] = contestant_speedup(&racers[i], &racers[0]).median;
}

void race_on_size(const struct track *track, size_t size, struct placement placement,
                  const struct plan *plans, size_t count, double *speeds)
{
    const struct copy_call call = {size, placement.src, placement.dst};
    race_plans((struct copy_job){NULL, NULL, track->dst, track->src, &call, 1},
               size < LONG_SIZE ? SHORT_ROUNDS : LONG_ROUNDS, size < track->cache_size, plans,
               count, speeds);
}

void race_on_mix(const struct track *track, const struct plan *plans, size_t count, double *speeds)
{
    for (size_t mix = 0; mix < MIX_COUNT; mix++) {
        double on_mix[MAX_RACERS];
        race_plans(
            (struct copy_job){NULL, NULL, track->dst, track->dst, track->mixes[mix], MIX_CALLS},
            MIX_ROUNDS, false, plans, count, on_mix);
        for (size_t i = 0; i < count; i++)
            speeds[i] = mix ? fmin(speeds[i], on_mix[i]) : on_mix[i];
    }
}
