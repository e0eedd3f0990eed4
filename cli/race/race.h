/* A race of routines over rows. In each row every routine does the same task, and the first is
 * compared with each of the others. Any failure ends the command. */
#ifndef CLI_RACE_RACE_H
#define CLI_RACE_RACE_H

#include "cli/race/buffers.h"
#include "cli/race/routine.h"
#include "cli/race/timing.h"
#include "cli/util/memory.h"

/* Each kind of work says which of these it heeds. */
struct task {
    const struct work *work;
    size_t size;
    size_t src, dst;           /* offsets into the buffers */
    size_t src_span, dst_span; /* the bytes that this end ranges over; 0 if it stays put */
    bool in_one_buffer;        /* the source too lies in the destination's */
    const void *input;         /* whatever else the work needs */
    size_t calls;              /* in one repeat; at least 1 */
    size_t bytes;              /* in one repeat; opening sets it */
    void *state;               /* the work's own, from malloc */
};

struct job {
    struct task *task;
    struct routine routine;
};

/* Only `run` is timed. Each but `open` may be NULL. */
struct work {
    void (*open)(struct task *task);
    loop_fn *run;                           /* for routines without a loop of their own */
    void (*verify)(const struct job *job);  /* that the routine writes the right bytes */
    void (*prepare)(const struct job *job); /* before each turn */
};

/* These two time a task outside a race. The caller frees its state. */
void task_open(struct task *task);
double task_seconds(struct task *task, struct routine routine, size_t repeats);

enum { MAX_ROUTINES = 13 };

/* With neither set, a turn is the same calls for every routine: about 8 MiB of them. */
struct turn {
    double seconds;
    size_t repeats;
};

struct row {
    const char *label;
    struct task task;
    struct job jobs[MAX_ROUTINES];
    struct contestant contestants[MAX_ROUTINES];
};

/* Set the members down to `mixes_rows`, add rows, run it, and free the rows. */
struct race {
    struct routine routines[MAX_ROUTINES];
    size_t routine_count;
    size_t rounds;
    struct turn turn;
    const char *progress; /* what to call it on the terminal, if anything */
    bool mixes_rows;      /* in every round, so that a slow spell of the machine marks no row */

    struct row *rows;
    size_t row_count;
};

void race_add(struct race *race, struct task task, const char *label); /* copies the label */
void race_run(struct race *race);

struct spread row_ns(const struct row *row, size_t routine); /* of one call */

/* How many times faster the first routine is than this one. */
struct spread row_speedup(const struct row *row, size_t routine);

#endif
