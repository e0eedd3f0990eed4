/* A race of routines over rows. In each row every routine does the same task, and the first is
 * compared with each of the others. */
#ifndef CLI_RACE_RACE_H
#define CLI_RACE_RACE_H

#include "cli/race/timing.h"
#include "cli/race/work.h"
#include "cli/util/message.h"

enum { MAX_ROUTINES = 13 };

/* With neither set, a turn is the same calls for every routine: about 8 MiB of them. */
struct turn {
    double seconds;
    size_t repeats;
};

struct row {
    char *label;
    const struct work *work;
    struct task task;
    struct job jobs[MAX_ROUTINES];
    struct contestant contestants[MAX_ROUTINES];
};

/* Set the members down to `mixes_rows`, add rows, and run it. */
struct race {
    struct routine routines[MAX_ROUTINES];
    size_t routine_count;
    size_t rounds;
    struct turn turn;
    const char *progress; /* what to call it on the terminal, if anything */
    bool verifies;        /* each routine's bytes, before a row is timed */
    bool mixes_rows;      /* in every round, so that a slow spell of the machine marks no row */

    struct row *rows;
    size_t row_count;
};

PRINTF_LIKE(4, 5)
void race_add(struct race *race, const struct work *work, struct task task, const char *label, ...);

/* The caller frees the buffers, and may keep them for another race. */
void race_run(struct race *race, struct buffers *buffers);
void race_free(struct race *race);

/* Of one call. */
double row_bytes(const struct row *row);
struct spread row_ns(const struct row *row, size_t routine);

/* How many times faster the first routine is than this one. */
struct spread row_speedup(const struct row *row, size_t routine);

#endif
