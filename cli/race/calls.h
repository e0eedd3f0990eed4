/* Work that is a list of calls to a copy or a fill. A fill writes zeros, and has no source. The
 * same task always gives the same calls. */
#ifndef CLI_RACE_CALLS_H
#define CLI_RACE_CALLS_H

#include "cli/race/work.h"

/* `size` bytes from `src` to `dst`: once, or a few times over so that the loop weighs less. */
extern const struct work one_call, repeated_calls;

/* The same, with both offsets in one buffer. */
extern const struct work overlapping_calls;

/* Sizes drawn from the struct histogram in `input`, in an order that no branch predictor learns, at
 * places within the spans. In a chain, each copy reads what the one before it wrote. */
extern const struct work mixed_calls, chained_calls;
extern const struct work roaming_mixed_calls; /* which move on before each turn */

/* Copies of `size` at places within the spans, which move on before each turn. They add up to the
 * larger span, or to the size_t in `input` if that is less. */
extern const struct work scattered_calls;

/* A server copies values that lie all over a large heap, to and from one warm buffer. */
enum cold_way { WARM_TO_COLD, COLD_TO_COLD, COLD_TO_WARM, COLD_WAYS };

struct task cold_task(enum cold_way way, size_t size, size_t span, const size_t *turn_bytes);

/* The rest is what those are made of. */

struct call {
    size_t size, src, dst; /* the last two count from the start of the buffers */
};

/* A task's state. The task tells the number of calls, which is above 0. */
struct call_list {
    bool in_one_buffer; /* the destination's */
    struct call calls[];
};

struct call_list *call_list_open(struct task *task, size_t count);
void verify_calls(const struct job *job);
loop_fn run_calls;

/* Moves the calls on by whole pages, so that in time they cover their spans. */
void move_calls_on(const struct job *job);

#endif
