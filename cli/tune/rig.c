#include "cli/tune/rig.h"

#include "cli/race/calls.h"
#include "cli/race/race.h"

#include <math.h>
#include <unistd.h>

enum { MIX_SPAN = 8 << 10, MIX_ROUNDS = 31 };

/* A long copy averages out its own noise, and takes longer than a turn. */
enum { SHORT_ROUNDS = 31, LONG_ROUNDS = 7 };
#define LONG_SIZE (4 * MIB)
#define MIN_TOP_SIZE MIB

/* A turn of cold copies, unless one is longer. */
static const size_t COLD_TURN_BYTES = MIB;

static const double TURN_SECONDS = 100e-6;

/* Measured on Zen 3: after non-temporal stores, a copy that nearly fills the L3 cache takes five
 * passes to regain its speed. */
enum { WARM_PASSES = 6 };
static const double MAX_WARM_SECONDS = 5e-3;

struct rig rig_open(const struct cpu *cpu)
{
    /* Hypervisors report caches of no bytes, or the whole host's. */
    struct rig rig = {.rungs = 1, .typical = typical_histogram()};
    rig.cache_size = smaller(larger((size_t)cpu->l3, 32 * MIB), 128 * MIB);

    const size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    const size_t room = larger(smaller(rung_size(MAX_RUNGS - 1), memory / 8), MIN_TOP_SIZE);
    while (rung_size(rig.rungs) <= smaller(2 * rig.cache_size, room))
        rig.rungs++;

    buffers_fit(&rig.buffers, room + PAGE_BYTES, room + PAGE_BYTES);
    return rig;
}

void rig_close(struct rig *rig)
{
    buffers_free(&rig->buffers);
    histogram_free(&rig->typical);
}

/* Otherwise a plan that streams would leave its successor an empty cache, and seem the better for
 * it. */
static void warm_up(const struct job *job)
{
    const double deadline = now_seconds() + MAX_WARM_SECONDS;
    for (int pass = 0; pass < WARM_PASSES && now_seconds() < deadline; pass++)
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

void race_on_size(struct rig *rig, size_t size, size_t which_case, const struct plan *plans,
                  size_t count, double *ns)
{
    struct race race = race_of(plans, count, size < LONG_SIZE ? SHORT_ROUNDS : LONG_ROUNDS);
    struct work work = one_call;
    const bool fits_cache = size < rig->cache_size;
    /* A longer copy is cold anyway, and a shorter one waits for memory however it is made. */
    if (which_case == COLD_CASE && fits_cache && size >= rung_size(0)) {
        work = scattered_calls;
        work.prepare = cool_down;
        for (enum cold_way way = 0; way < COLD_WAYS; way++)
            race_add(&race, &work,
                     cold_task(way, size, rig->buffers.dst_size - size, &COLD_TURN_BYTES), "cold");
    } else {
        const struct placement at = PLACEMENTS[which_case];
        race_add(&race, &work, (struct task){size, at.src, .dst = at.dst}, "warm");
        if (fits_cache) {
            work.prepare = warm_up;
            race.turn = (struct turn){.seconds = TURN_SECONDS};
        }
    }
    race_run(&race, &rig->buffers);

    /* The mean over the rows. Ratios within rounds are steadier than times, so it goes by those. */
    for (size_t i = 0; i < count; i++) {
        ns[i] = 0;
        for (const struct row *row = race.rows; row < race.rows + race.row_count; row++)
            ns[i] += row_ns(row, 0).median * row_speedup(row, i).median / (double)race.row_count;
    }
    race_free(&race);
}

void race_on_mix(struct rig *rig, const struct plan *plans, size_t count, double *speeds)
{
    struct race race = race_of(plans, count, MIX_ROUNDS);
    const struct task task = {.src_span = MIX_SPAN, .dst_span = MIX_SPAN, .input = &rig->typical};
    race_add(&race, &mixed_calls, task, "mix");
    race_add(&race, &chained_calls, task, "chain");
    race_run(&race, &rig->buffers);
    for (size_t i = 0; i < count; i++)
        speeds[i] =
            1 / fmax(row_speedup(&race.rows[0], i).median, row_speedup(&race.rows[1], i).median);
    race_free(&race);
}
