/* From the time of each method at each size to thresholds. Pure functions. */
#ifndef CLI_TUNE_CHOOSE_H
#define CLI_TUNE_CHOOSE_H

#include "ifunc/route.h"
#include "ifunc/tunables.h"

/* The paths that a plan chooses among. PATH_FORWARD stands for the plain loop as the defaults run
 * it: forward, backward or in lanes. */
static const enum path METHODS[] = {PATH_FORWARD, PATH_PREFETCH, PATH_REP_MOVSB, PATH_STREAM};
enum { METHOD_COUNT = sizeof METHODS / sizeof METHODS[0] };

/* Each size is timed warm, at four places in the buffers' pages, and then cold. */
enum { WARM_CASES = 4, COLD_CASE = WARM_CASES, CASE_COUNT };

struct placement {
    unsigned src, dst;
};

extern const struct placement PLACEMENTS[CASE_COUNT];

enum path method_for(const struct plan *plan, size_t size, struct placement placement);

/* The time of one copy, with warm and cold copies equally common. They are weighed by nanoseconds,
 * not by ratio: a cold copy takes several times as long, and so has more to gain or lose. */
double weighed_ns(const double ns[CASE_COUNT]);

/* Of one size, by case and method; 0 if not measured. */
struct timings {
    double ns[CASE_COUNT][PATH_COUNT];
};

/* The sizes that are measured form a ladder, each rung twice the last, up to 256 MiB. */
enum { MAX_RUNGS = 29 - __builtin_ctz(PLAN_MIN_THRESHOLD) };

static inline size_t rung_size(size_t rung)
{
    return (size_t)PLAN_MIN_THRESHOLD << rung;
}

struct ladder {
    size_t rungs;
    bool leaves_cache; /* so that the top rung speaks for all larger sizes */
    struct timings at[MAX_RUNGS];
    bool refused[MAX_RUNGS]; /* the sizes from that rung up to the next must keep their method */
};

void ladder_refuse(struct ladder *ladder, size_t size);

/* A speed below the first is a loss, and one above the second a gain, and neither is noise. */
static const double MIN_SPEED = 0.98, WORTHWHILE_GAIN = 1.05;

bool plans_differ_at(const struct plan *a, const struct plan *b, size_t size);

/* Adds to `base` the thresholds that gain most. The sizes between two rungs change method only if
 * the new one loses at neither rung, and a small gain changes nothing. */
struct tunables choose_thresholds(const struct cpu *cpu, const struct tunables *base,
                                  const struct ladder *ladder);

static inline void tunable_set(struct tunables *tunables, enum tunable tunable, size_t value)
{
    tunables->given[tunable] = true;
    tunables->value[tunable] = value;
}

/* The value of SMARTCOPY_TUNABLES that gives these, on this CPU alone. */
const char *tunables_line(const struct cpu *cpu, const struct tunables *tunables);

#endif
