/* Calls of mixed sizes in an order that no branch predictor learns, as programs make them. */
#ifndef CLI_MEASURE_MIX_H
#define CLI_MEASURE_MIX_H

#include "cli/measure/calls.h"
#include "cli/measure/histogram.h"

/* The built-in histogram: a short body and a long tail. The caller frees it. */
struct histogram typical_histogram(void);

/* Sources start within `span` bytes, and destinations within as many others. In a chain, each copy
 * reads what the one before it wrote. The same arguments give the same calls. */
struct workload mix_draw(const struct histogram *histogram, size_t span, bool chained);
void mix_free(struct workload mix);

#endif
