/* The buffers and workloads on which plans race. */
#ifndef CLI_TUNE_RIG_H
#define CLI_TUNE_RIG_H

#include "cli/race/histogram.h"
#include "cli/race/work.h"
#include "cli/tune/choose.h"

enum { MAX_RACERS = KERNEL_COUNT };

struct rig {
    struct buffers buffers;
    size_t rungs;      /* of the ladder */
    size_t cache_size; /* a copy of this size or more finds nothing in any cache */
    struct histogram typical;
};

struct rig rig_open(const struct cpu *cpu);
void rig_close(struct rig *rig);

/* Sets ns[i] to the time of one copy by plans[i], in one of the cases of choose.h. */
void race_on_size(struct rig *rig, size_t size, size_t which_case, const struct plan *plans,
                  size_t count, double *ns);

/* Short copies of sizes that no branch predictor can learn. Sets speeds[i] to how many times faster
 * plans[i] is than plans[0], on the worse of two such mixes: in one the copies are independent, in
 * the other each reads what the last wrote. */
void race_on_mix(struct rig *rig, const struct plan *plans, size_t count, double *speeds);

#endif
