/* Work that is a list of calls to a copy or a fill. A fill writes zeros, and has no source. The
 * same task always gives the same calls. */
#ifndef CLI_RACE_CALLS_H
#define CLI_RACE_CALLS_H

#include "cli/race/histogram.h"
#include "cli/race/race.h"

/* `calls` times `size` bytes, from `src` to `dst`. */
extern const struct work same_calls;

/* Sizes drawn from the struct histogram in `input`, in an order that no branch predictor learns, at
 * places within the spans. */
extern const struct work mixed_calls;
extern const struct work roaming_mixed_calls; /* which move on before each turn */

/* Such a mix within 8 KiB, where each copy reads what the one before it wrote. */
struct task chain_task(const struct histogram *histogram);

/* A server copies values that lie all over a large heap, to and from one warm buffer. This is about
 * `bytes` of such copies, or `span` if that is less. They move on before each turn. */
enum cold_way { WARM_TO_COLD, COLD_TO_COLD, COLD_TO_WARM, COLD_WAYS };
struct task cold_task(enum cold_way way, size_t size, size_t span, size_t bytes);

/* The rest is what those are made of. A task's state is an array of these. */
struct call {
    size_t size, src, dst; /* the last two count from the start of the buffers */
};

struct call *calls_open(struct task *task, size_t count);
void verify_calls(const struct job *job);
loop_fn run_calls;

/* Moves the calls on by whole pages, so that in time they cover their spans. */
void move_calls_on(const struct job *job);

#endif
