/* The steps of tuning, and what they find. */
#ifndef CLI_TUNE_TUNING_H
#define CLI_TUNE_TUNING_H

#include "cli/sweep/sweep.h"
#include "cli/tune/choose.h"

/* Speeds over the defaults', on timings that were taken after a change was proposed. */
struct gain {
    size_t sizes;              /* that were timed, and that the change copies differently */
    size_t size_min, size_max; /* among those */
    double mean, worst;        /* over those */
    double mix;                /* on the mix of short copies */
};

enum window_state { WINDOW_UNKNOWN, WINDOW_NONE, WINDOW_FOUND };

struct tuning {
    double kernel_speed[KERNEL_COUNT]; /* on the mix, over the default's; 0 if it cannot run */
    enum window_state window_state;
    struct span window; /* holds all of `rep movsb`'s slow distances, and never wraps */
    struct ladder ladder;
    char *proposed, *line; /* values for SMARTCOPY_TUNABLES, before and after confirmation */
    struct gain gain;      /* of `line`; it has no sizes if nothing gains */
};

/* The caller frees the two lines. */
void tuning_run(struct tuning *tuning, const struct cpu *cpu);

#endif
