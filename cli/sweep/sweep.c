/* A first pass times every distance. Then come rounds, spread over the whole run: each times a
 * share of all distances again, and each edge of a cliff. A burst of noise would have to recur at
 * one distance in every round to pass for a window. */
#include "cli/sweep/sweep.h"

#include "cli/race/calls.h"
#include "cli/race/reads.h"
#include "cli/race/timing.h"
#include "cli/util/memory.h"
#include "cli/util/terminal.h"
#include "cli/util/units.h"

#include <math.h>
#include <stdlib.h>

/* Linux copies a page at a time, so longer reads would add nothing. A 0 ends a list. */
static const size_t COPY_SIZES[MAX_ROWS] = {
    256, KIB, CLIFF_GLIBC_MIN_COPY, 4 * KIB, 16 * KIB, 64 * KIB, 256 * KIB, MAX_COPY_SIZE};
static const size_t READ_SIZES[MAX_ROWS] = {4 * KIB, 16 * KIB, MAX_READ_SIZE};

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

struct rig {
    struct buffers buffers;
    struct task copy, read; /* open, and moved to each size and distance in turn */
    unsigned round;
    double turn_seconds;
    double passes_end, deadline; /* after the first, only edges are timed again */
};

/* A row while it is being timed. */
struct trial {
    const struct sweep *sweep;
    struct samples *row;
    size_t repeats; /* that fill a turn */
};

static double time_calls(struct rig *rig, const struct trial *trial, unsigned distance,
                         size_t repeats)
{
    const size_t size = trial->row->size, place = rig->round % PLACES * (size_t)PAGE_BYTES;
    /* A short copy that straddles two pages has a cost of its own: move both buffers clear. */
    const unsigned shift = size <= KIB && distance + size > PAGE_BYTES ? PAGE_BYTES / 2 : 0;
    const struct call call = {size, place + shift, place + wrap(distance + shift)};
    if (trial->sweep->role == ROLE_READ) {
        rig->read.size = size;
        rig->read.dst = call.dst;
        return seconds_of(job_run, &(struct job){&rig->read, .work = &buffer_reads}, repeats);
    }
    ((struct call_list *)rig->copy.state)->calls[0] = call;
    return seconds_of(job_run, &(struct job){&rig->copy, trial->sweep->routine, &one_call},
                      repeats);
}

/* One call comes first, to warm whatever code and data this distance needs. If it is so long that
 * those cannot matter, it spares us the others. */
static void sample(struct rig *rig, const struct trial *trial, unsigned distance)
{
    double seconds = time_calls(rig, trial, distance, 1);
    if (seconds < fmax(rig->turn_seconds, LONG_CALL_SECONDS))
        seconds = time_calls(rig, trial, distance, trial->repeats) / (double)trial->repeats;

    samples_record(trial->row, distance, (float)(seconds * 1e9));
}

/* Gives each round of a pass an equal share of every alignment, and neighbours different rounds. */
static bool is_due(const struct rig *rig, const struct samples *row, unsigned distance)
{
    if (!row->tries[distance] || is_unconfirmed(row, distance))
        return true;
    return rig->round <= ROUNDS &&
           (distance + distance / LINE_BYTES) % ROUNDS_PER_PASS == rig->round % ROUNDS_PER_PASS &&
           now_seconds() < rig->passes_end;
}

/* Returns how many distances it timed: all that are due, unless the deadline passes. */
static size_t visit(struct rig *rig, const struct trial *trial)
{
    for (const double warm = now_seconds() + WARM_UP_SECONDS; now_seconds() < warm;)
        time_calls(rig, trial, 0, 1);
    size_t count = 0;
    for (unsigned i = 0; i < DISTANCES; i++) {
        const unsigned distance = wrap((i + rig->round) * STRIDE);
        if (is_due(rig, trial->row, distance) && now_seconds() < rig->deadline) {
            sample(rig, trial, distance);
            count++;
        }
    }
    return count;
}

/* Sets the repeats that fill a turn at the fastest distances. False if a pass is too long. */
static bool calibrate(struct rig *rig, struct trial *trial)
{
    for (trial->repeats = 1;; trial->repeats *= 2) {
        double fastest = INFINITY;
        for (unsigned d = 0; d < DISTANCES && now_seconds() < rig->deadline;
             d += DISTANCES / PROBES)
            fastest = fmin(fastest, time_calls(rig, trial, d, trial->repeats));
        if (fastest >= rig->turn_seconds)
            return fastest * DISTANCES <= MAX_PASS_SECONDS;
    }
}

/* Makes the first pass over the sweep's next size. False, and no row is added, if there is none. */
static bool add_row(struct rig *rig, struct sweep *sweep, struct trial *trial)
{
    *trial = (struct trial){sweep, &sweep->rows[sweep->row_count], 0};
    trial->row->size = (sweep->role == ROLE_READ ? READ_SIZES : COPY_SIZES)[sweep->row_count];
    if (!trial->row->size)
        return false;
    if (!calibrate(rig, trial) || visit(rig, trial) < DISTANCES) {
        sweep->cut_short = now_seconds() > rig->deadline;
        return false;
    }
    sweep->row_count++;
    return true;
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

static void take_samples(struct rig *rig, struct sweep *sweeps, size_t count)
{
    struct trial *const trials = xcalloc(count * MAX_ROWS, sizeof *trials);
    size_t trial_count = 0;
    for (size_t row = 0; row < MAX_ROWS; row++) {
        progress_show("sweeping distances", row, MAX_ROWS + ROUNDS);
        for (struct sweep *sweep = sweeps; sweep < sweeps + count; sweep++)
            if (sweep->row_count == row && add_row(rig, sweep, &trials[trial_count]))
                trial_count++;
    }

    /* An edge that turned out to be noise may uncover another, so go on until none is in doubt. */
    for (size_t owed = 0; (rig->round < ROUNDS || owed) && now_seconds() < rig->deadline;) {
        if (rig->round < ROUNDS)
            progress_show("sweeping distances", MAX_ROWS + rig->round, MAX_ROWS + ROUNDS);
        rig->round++;
        owed = 0;
        for (size_t i = 0; i < trial_count; i++) {
            samples_grade(trials[i].row, trials[i].sweep->role);
            owed += visit(rig, &trials[i]);
        }
    }
    progress_clear();
    free(trials);
}

void sweeps_run(struct sweep *sweeps, size_t count, double max_seconds)
{
    const double start = now_seconds();
    struct rig rig = {
        .copy = {.size = MAX_COPY_SIZE + (PLACES + 1) * (size_t)PAGE_BYTES},
        .read = {.size = MAX_READ_SIZE},
        .turn_seconds = fmax(MIN_TURN_SECONDS, CLOCK_STEPS_PER_TURN * clock_step()),
        .passes_end = start + max_seconds / 2,
        .deadline = start + max_seconds,
    };
    task_open(&rig.copy, &one_call, &rig.buffers);
    task_open(&rig.read, &buffer_reads, &rig.buffers);
    take_samples(&rig, sweeps, count);
    task_close(&rig.read, &buffer_reads);
    task_close(&rig.copy, &one_call);
    buffers_free(&rig.buffers);
    for (size_t i = 0; i < count; i++)
        sweep_analyse(&sweeps[i]);
}
