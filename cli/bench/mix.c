/* Copies of mixed sizes in an order that no branch predictor learns, as programs make them. */
#include "cli/bench/suites.h"
#include "cli/measure/histogram.h"
#include "cli/util/memory.h"
#include "cli/util/units.h"

#include <stdlib.h>
#include <string.h>

/* A mix ends at whichever it reaches first. */
enum { MIX_CALLS = 1 << 16, MIX_BYTES = 128 << 20 };

/* The built-in mix is a model. A share of about n / (n + MEDIAN) of the copies is n bytes or fewer,
 * which gives the short body and the long tail that programs have, and whole words are favoured. */
enum { MODEL_MEDIAN = 24, MODEL_LARGEST = 64 << 10, MODEL_WORD = 8, MODEL_WORD_WEIGHT = 4 };

/* Addresses are drawn from this many bytes: within L1, and within L2. */
static const size_t spans[] = {8 * KIB, 256 * KIB};

static void add_bin(struct distribution *distribution, size_t value, double weight)
{
    if (!distribution_add(distribution, value, weight))
        fatal("out of memory");
}

static struct histogram built_in_histogram(void)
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

struct mix {
    struct copy_call *calls;
    size_t count, bytes, largest;
};

static struct mix draw_mix(const struct histogram *histogram, size_t span)
{
    struct distribution places = {0};
    for (size_t place = 0; place < span; place++)
        add_bin(&places, place, 1);
    struct mix mix = {.calls = xcalloc(MIX_CALLS, sizeof *mix.calls)};
    uint64_t seed = 0;
    while (mix.count < MIX_CALLS && mix.bytes < MIX_BYTES) {
        struct copy_call *call = &mix.calls[mix.count++];
        call->size = distribution_draw(&histogram->sizes, &seed);
        call->src = distribution_draw(&places, &seed);
        call->src &= -distribution_draw(&histogram->alignments, &seed);
        call->dst = distribution_draw(&places, &seed);
        call->dst &= -distribution_draw(&histogram->alignments, &seed);
        mix.bytes += call->size;
        if (call->size > mix.largest)
            mix.largest = call->size;
    }
    free(places.bins);
    return mix;
}

static void race_mix(struct table *table, const struct settings *settings, const char *name,
                     const struct histogram *histogram, size_t span)
{
    const struct mix mix = draw_mix(histogram, span);
    const size_t room = span + mix.largest;
    char *src = touched_alloc(room, 1), *dst = touched_alloc(room, 2);
    const struct row row = {.label = xasprintf("%s in %s", name, size_label(span).text),
                            .bytes = (double)mix.bytes / (double)mix.count};
    table_add_copies(table, settings, row, dst, src, mix.calls, mix.count);
    table_race(table, settings);
    touched_free(src, room);
    touched_free(dst, room);
    free(mix.calls);
}

static struct histogram load_histogram(const char *path)
{
    struct histogram histogram;
    struct histogram_error error;
    if (!histogram_load(&histogram, path, &error))
        fatal("%s: %s", path, error.message);
    return histogram;
}

void suite_mix(struct bench *bench)
{
    const struct settings *settings = bench->settings;
    const char *const *paths = settings->histogram_count ? settings->histograms : NULL;
    const size_t count = paths ? settings->histogram_count : 1;
    struct histogram histograms[MAX_HISTOGRAMS];
    for (size_t i = 0; i < count; i++)
        histograms[i] = paths ? load_histogram(paths[i]) : built_in_histogram();

    struct table *table =
        table_start(bench, (struct table){.name = "mix",
                                          .title = xasprintf("One copy of a mix of sizes"),
                                          .axis = "mix",
                                          .unit = UNIT_NANOSECONDS,
                                          .planned_rows = count * COUNT_OF(spans)});
    table_add_routines(table, settings);
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < COUNT_OF(spans); k++)
            race_mix(table, settings, paths ? basename(paths[i]) : "typical", &histograms[i],
                     spans[k]);
        histogram_free(&histograms[i]);
    }
}
