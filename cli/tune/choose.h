/* From the speed of each method at each size to thresholds. Pure functions. */
#ifndef CLI_TUNE_CHOOSE_H
#define CLI_TUNE_CHOOSE_H

#include "ifunc/route.h"
#include "ifunc/tunables.h"

/* The paths that a plan chooses among. PATH_FORWARD stands for the plain loop in either direction.
 */
static const enum path METHODS[] = {PATH_FORWARD, PATH_PREFETCH, PATH_REP_MOVSB, PATH_STREAM};
enum { METHOD_COUNT = sizeof METHODS / sizeof METHODS[0] };

/* Where in their pages the two buffers start. */
struct placement {
    unsigned src, dst;
};

enum { PLACEMENT_COUNT = 4, MAX_RUNGS = 18 };

extern const struct placement PLACEMENTS[PLACEMENT_COUNT];

/* The sizes that are measured form a ladder: 2 KiB, 4 KiB, ... 256 MiB. */
static inline size_t rung_size(size_t rung)
{
    return (size_t)PLAN_MIN_THRESHOLD << rung;
}

struct ladder {
    size_t rungs;
    bool leaves_cache; /* so that the top rung speaks for all larger sizes */
    double speed[MAX_RUNGS][PLACEMENT_COUNT][PATH_COUNT]; /* over the loop's; 0 if not measured */
};

enum path method_for(const struct plan *plan, size_t size, struct placement placement);

/* The geometric mean over the placements at which the method was measured; 0 if there are none. */
double mean_speed(const struct ladder *ladder, size_t rung, enum path method);

/* Adds to `base` the thresholds that gain most. The sizes between two rungs change method only if
 * the new one loses at neither rung and at no placement, and a small gain changes nothing. */
struct tunables choose_thresholds(const struct cpu *cpu, const struct tunables *base,
                                  const struct ladder *ladder);

static inline void tunable_set(struct tunables *tunables, enum tunable tunable, size_t value)
{
    tunables->given[tunable] = true;
    tunables->value[tunable] = value;
}

/* The value of SMARTCOPY_TUNABLES that gives these, on this CPU alone. The caller frees it. */
char *tunables_line(const struct cpu *cpu, const struct tunables *tunables);

#endif
