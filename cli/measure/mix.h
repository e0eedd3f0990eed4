/* Calls drawn at random, as programs make them. The same arguments give the same calls. */
#ifndef CLI_MEASURE_MIX_H
#define CLI_MEASURE_MIX_H

#include "cli/measure/calls.h"
#include "cli/measure/histogram.h"

/* The built-in histogram: a short body and a long tail. The caller frees it. */
struct histogram typical_histogram(void);

/* Mixed sizes, in an order that no branch predictor learns. Sources start within `span` bytes, and
 * destinations within as many others. In a chain, each copy reads what the one before it wrote. */
struct workload mix_draw(const struct histogram *histogram, size_t span, bool chained);
void mix_free(struct workload mix);

/* A server copies values that lie all over a large heap, to and from one warm buffer. */
enum cold_way { WARM_TO_COLD, COLD_TO_COLD, COLD_TO_WARM, COLD_WAYS };

/* Copies of one size that add up to about `bytes`. A cold end lies anywhere in its buffer, and a
 * warm one at the start. The caller frees the calls. */
struct workload cold_draw(struct buffers buffers, enum cold_way way, size_t size, size_t bytes);

#endif
