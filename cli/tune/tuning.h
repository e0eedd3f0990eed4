/* The steps of tuning, and what they find. */
#ifndef CLI_TUNE_TUNING_H
#define CLI_TUNE_TUNING_H

#include "cli/measure/sweep.h"
#include "cli/tune/choose.h"

/* A plan's speed over the defaults'. */
struct comparison {
    size_t cases;              /* sizes and placements that the two copy differently */
    size_t size_min, size_max; /* among those */
    double mean, worst;        /* over those; 1 when there are none */
    double mix;                /* on the mix of short copies */
};

enum window_state { WINDOW_UNKNOWN, WINDOW_NONE, WINDOW_FOUND };

struct tuning {
    double kernel_speed[KERNEL_COUNT]; /* on the mix, over the default's; 0 if it cannot run */
    enum kernel kernel;                /* the one that climbed the ladder */
    enum window_state window_state;
    struct span window; /* holds all of `rep movsb`'s slow distances, and never wraps */
    struct ladder ladder;
    struct comparison gain; /* of the line that these suggested */
    bool confirmed;         /* if not, `line` changes nothing */
    char *line;             /* the value for SMARTCOPY_TUNABLES; the caller frees it */
};

void tuning_run(struct tuning *tuning, const struct cpu *cpu);

/* Whether that is a gain, bought with no loss. */
bool is_clear_gain(const struct comparison *comparison);

void print_tuning(const struct tuning *tuning);
void print_tuning_json(const struct tuning *tuning);

#endif
