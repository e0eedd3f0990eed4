/* A first pass times every distance. Then come rounds, spread over the whole run: each times a
 * share of all distances again, and each edge of a cliff. A burst of noise would have to recur at
 * one distance in every round to pass for a window. */
#include "cli/sweep/sweep.h"

#include "cli/race/calls.h"
#include "cli/race/reads.h"
#include "cli/util/terminal.h"

#include <math.h>
#include <stdlib.h>

/* In the longest read, the calls that the io preload adds count for little. A 0 ends a list. */
static const size_t COPY_SIZES[MAX_ROWS] = {
    256, KIB, CLIFF_GLIBC_MIN_COPY, 4 * KIB, 16 * KIB, 64 * KIB, 256 * KIB, MAX_COPY_SIZE};
static const size_t READ_SIZES[MAX_ROWS] = {4 * KIB, 16 * KIB, 64 * KIB, MAX_READ_SIZE};

enum {
    ROUNDS = CONFIRMING_TRIES,
    ROUNDS_PER_PASS = 8,
    STRIDE = 2531, /* odd and near 4096 / phi: it visits all distances, and neighbours far apart */
    PLACES = 16,   /* pages that the buffers move over, as some pairs of pages are always slower */
    PROBES = 16,
    CLOCK_STEPS_PER_TURN = 20,
};

static const double MIN_TURN_SECONDS = 1e-6, LONG_CALL_SECONDS = 16e-6;
static const double WARM_UP_SECONDS = 100e-6; /* idle vector units take some 20 us to wake */
static const double MAX_PASS_SECONDS = 0.5;   /* for one row */

static struct {
    struct task copy, read; /* open, and moved to each size and distance in turn */
    unsigned round;
    double turn_seconds;
    double passes_end, deadline; /* after the first, only edges are timed again */
} rig;

static double time_calls(const struct sweep *sweep, size_t size, unsigned distance, size_t repeats)
{
    const size_t place = rig.round % PLACES * (size_t)PAGE_BYTES;
    /* A short copy that straddles two pages has a cost of its own: move both buffers clear. */
    const unsigned shift = size <= KIB && distance + size > PAGE_BYTES ? PAGE_BYTES / 2 : 0;
    struct call *const call = rig.copy.state;
    *call = (struct call){size, place + shift, place + wrap(distance + shift)};
    rig.read.size = size;
    rig.read.dst = call->dst;
    return task_seconds(sweep->role == ROLE_READ ? &rig.read : &rig.copy, sweep->routine, repeats);
}

/* One call comes first, to warm whatever code and data this distance needs. If it is so long that
 * those cannot matter, it spares us the others. */
static void sample(const struct sweep *sweep, struct samples *row, unsigned distance)
{
    double seconds = time_calls(sweep, row->size, distance, 1);
    if (seconds < fmax(rig.turn_seconds, LONG_CALL_SECONDS))
        seconds = time_calls(sweep, row->size, distance, row->repeats) / (double)row->repeats;
    samples_record(row, distance, (float)(seconds * 1e9));
}

/* Gives each round of a pass an equal share of every alignment, and neighbours different rounds. */
static bool is_due(const struct samples *row, unsigned distance)
{
    if (!row->tries[distance] || is_unconfirmed(row, distance))
        return true;
    return rig.round <= ROUNDS &&
           (distance + distance / LINE_BYTES) % ROUNDS_PER_PASS == rig.round % ROUNDS_PER_PASS &&
           now_seconds() < rig.passes_end;
}

/* Returns how many distances it timed: all that are due, unless the deadline passes. */
static size_t visit(const struct sweep *sweep, struct samples *row)
{
    for (const double warm = now_seconds() + WARM_UP_SECONDS; now_seconds() < warm;)
        time_calls(sweep, row->size, 0, 1);
    size_t count = 0;
    for (unsigned i = 0; i < DISTANCES; i++) {
        const unsigned distance = wrap((i + rig.round) * STRIDE);
        if (is_due(row, distance) && now_seconds() < rig.deadline) {
            sample(sweep, row, distance);
            count++;
        }
    }
    return count;
}

/* Sets the repeats that fill a turn at the fastest distances. False if a pass is too long. */
static bool calibrate(const struct sweep *sweep, struct samples *row)
{
    for (row->repeats = 1;; row->repeats *= 2) {
        double fastest = INFINITY;
        for (unsigned d = 0; d < DISTANCES && now_seconds() < rig.deadline; d += DISTANCES / PROBES)
            fastest = fmin(fastest, time_calls(sweep, row->size, d, row->repeats));
        if (fastest >= rig.turn_seconds)
            return fastest * DISTANCES <= MAX_PASS_SECONDS;
    }
}

/* Makes the first pass over the sweep's next size, if it has one and there is time. */
static void add_row(struct sweep *sweep)
{
    struct samples *const row = &sweep->rows[sweep->row_count];
    row->size = (sweep->role == ROLE_READ ? READ_SIZES : COPY_SIZES)[sweep->row_count];
    if (row->size && calibrate(sweep, row) && visit(sweep, row) == DISTANCES)
        sweep->row_count++;
    else if (row->size)
        sweep->cut_short = now_seconds() > rig.deadline;
}

/* The least time that the clock can show. */
static double clock_step(void)
{
    double least = INFINITY;
    for (unsigned i = 0; i < PROBES; i++) {
        const double start = now_seconds();
        double end = start;
        while (end == start)
            end = now_seconds();
        least = fmin(least, end - start);
    }
    return least;
}

static void take_samples(struct sweep *sweeps, size_t count)
{
    for (size_t row = 0; row < MAX_ROWS; row++) {
        progress_show("sweeping distances", row, MAX_ROWS + ROUNDS);
        for (struct sweep *sweep = sweeps; sweep < sweeps + count; sweep++)
            if (sweep->row_count == row)
                add_row(sweep);
    }
    /* An edge that turned out to be noise may uncover another, so go on until none is in doubt. */
    for (size_t owed = 0; (rig.round < ROUNDS || owed) && now_seconds() < rig.deadline;) {
        progress_show("sweeping distances", MAX_ROWS + smaller(rig.round++, ROUNDS),
                      MAX_ROWS + ROUNDS);
        owed = 0;
        for (struct sweep *sweep = sweeps; sweep < sweeps + count; sweep++)
            for (struct samples *row = sweep->rows; row < sweep->rows + sweep->row_count; row++) {
                samples_grade(row, sweep->role);
                owed += visit(sweep, row);
            }
    }
    progress_clear();
}

void sweeps_run(struct sweep *sweeps, size_t count, double max_seconds)
{
    rig.copy =
        (struct task){&same_calls, .size = MAX_COPY_SIZE + (PLACES + 1) * (size_t)PAGE_BYTES};
    rig.read = (struct task){&buffer_reads, .size = MAX_READ_SIZE};
    rig.round = 0;
    rig.turn_seconds = fmax(MIN_TURN_SECONDS, CLOCK_STEPS_PER_TURN * clock_step());
    rig.deadline = now_seconds() + max_seconds;
    rig.passes_end = rig.deadline - max_seconds / 2;
    task_open(&rig.copy);
    task_open(&rig.read);
    take_samples(sweeps, count);
    free(rig.copy.state);
    for (size_t i = 0; i < count; i++)
        sweep_analyse(&sweeps[i]);
}
