#include "cli/measure/mix.h"

#include "cli/util/memory.h"

#include <stdlib.h>

/* A mix ends at whichever it reaches first. */
enum { MIX_CALLS = 1 << 16, MIX_BYTES = 128 << 20 };

enum { MALLOC_ALIGNMENT = 16 };

/* The typical histogram is a model. A share of about n / (n + MEDIAN) of the copies is n bytes or
 * fewer, which gives the short body and the long tail that programs have, and whole words are
 * favoured. */
enum { MODEL_MEDIAN = 24, MODEL_LARGEST = 64 << 10, MODEL_WORD = 8, MODEL_WORD_WEIGHT = 4 };

static void add_bin(struct distribution *distribution, size_t value, double weight)
{
    if (!distribution_add(distribution, value, weight))
        fatal("out of memory");
}

struct histogram typical_histogram(void)
{
    struct histogram histogram = {0};
    for (size_t size = 0; size <= MODEL_LARGEST; size++) {
        const double shifted = (double)(size + MODEL_MEDIAN);
        const bool whole_words = size && size % MODEL_WORD == 0;
        add_bin(&histogram.sizes, size,
                (whole_words ? MODEL_WORD_WEIGHT : 1) / (shifted * shifted));
    }
    add_bin(&histogram.alignments, 1, 1);
    add_bin(&histogram.alignments, MODEL_WORD, 1);
    return histogram;
}

static size_t draw_below(size_t bound, unsigned short seed[3])
{
    return (size_t)(erand48(seed) * (double)bound);
}

struct workload mix_draw(const struct histogram *histogram, size_t span, bool chained)
{
    struct call *const calls = xcalloc(MIX_CALLS, sizeof *calls);
    size_t count = 0, bytes = 0, largest = 0;
    unsigned short places[3] = {1, 2, 3};
    for (uint64_t seed = 0; count < MIX_CALLS && bytes < MIX_BYTES; count++) {
        struct call *const call = &calls[count];
        call->size = distribution_draw(&histogram->sizes, &seed);
        call->src = draw_below(span, places) & -distribution_draw(&histogram->alignments, &seed);
        call->dst = draw_below(span, places) & -distribution_draw(&histogram->alignments, &seed);
        bytes += call->size;
        largest = larger(largest, call->size);
    }
    /* A chain goes to and fro between the halves of one buffer. */
    const size_t room = span + largest + padding_to(span + largest, PAGE_BYTES);
    for (size_t i = 0; chained && i < count; i++) {
        calls[i].src = i ? calls[i - 1].dst : calls[i].src + room;
        calls[i].dst += i % 2 * room;
    }
    return chained ? (struct workload){buffers_shared(2 * room), calls, count, 0, 0}
                   : (struct workload){buffers_make(room), calls, count, span, span};
}

void mix_free(struct workload mix)
{
    buffers_free(mix.buffers);
    free(mix.calls);
}

struct workload cold_draw(struct buffers buffers, enum cold_way way, size_t size, size_t bytes)
{
    const size_t count = smaller(larger(bytes / size, 1), MIX_CALLS), span = buffers.size - size;
    const struct workload cold = {buffers, xcalloc(count, sizeof *cold.calls), count,
                                  way == WARM_TO_COLD ? 0 : span, way == COLD_TO_WARM ? 0 : span};
    unsigned short seed[3] = {(unsigned short)way, 2, 3};
    for (struct call *call = cold.calls; call < cold.calls + count; call++) {
        call->size = size;
        call->src = draw_below(cold.src_span, seed) & -(size_t)MALLOC_ALIGNMENT;
        call->dst = draw_below(cold.dst_span, seed) & -(size_t)MALLOC_ALIGNMENT;
    }
    return cold;
}
