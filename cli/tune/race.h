/* The buffers and workloads on which plans race. */
#ifndef CLI_TUNE_RACE_H
#define CLI_TUNE_RACE_H

#include "cli/measure/calls.h"
#include "cli/tune/choose.h"

enum { MAX_RACERS = KERNEL_COUNT, MIX_COUNT = 2 };

struct rig {
    struct buffers buffers;
    size_t rungs;      /* that the buffers have room for */
    size_t cache_size; /* a copy of this size or more finds nothing in any cache */
    struct workload mixes[MIX_COUNT];
};

struct rig rig_open(const struct cpu *cpu);
void rig_close(struct rig *rig);

/* Each sets speeds[i] to how many times faster plans[i] is than plans[0]. */
void race_on_size(const struct rig *rig, size_t size, struct placement placement,
                  const struct plan *plans, size_t count, double *speeds);

/* Short copies of sizes that no branch predictor can learn. Sets the lower of the speeds on two
 * such mixes: in one the copies are independent, in the other each reads what the last wrote. */
void race_on_mix(const struct rig *rig, const struct plan *plans, size_t count, double *speeds);

#endif
