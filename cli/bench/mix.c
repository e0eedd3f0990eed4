/* Mixes of sizes: the built-in one, or those of --sizes. */
#include "cli/measure/mix.h"
#include "cli/bench/bench.h"
#include "cli/util/memory.h"
#include "cli/util/units.h"

#include <string.h>

/* Unless --working-set says otherwise: within L1, and within L2. A chain is within the first. */
static const size_t USUAL_SPANS[] = {8 * KIB, 256 * KIB};

static void race_mix(struct table *table, char *label, struct workload mix)
{
    table_add_calls(table, label, mix);
    table_race(table);
    mix_free(mix);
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
    const char *const *paths = bench->histogram_count ? bench->histograms : NULL;
    const size_t count = paths ? bench->histogram_count : 1;
    struct histogram histograms[MAX_HISTOGRAMS];
    for (size_t i = 0; i < count; i++)
        histograms[i] = paths ? load_histogram(paths[i]) : typical_histogram();

    const struct list spans =
        bench->working_set ? (struct list){&bench->working_set, 1} : LIST_OF(USUAL_SPANS);
    const bool chain = bench->given & OPTION_CHAIN;
    struct table *table =
        bench_add_table(bench, (struct table){.name = "mix",
                                              .title = xasprintf("One call of a mix of sizes"),
                                              .axis = "mix",
                                              .unit = UNIT_NANOSECONDS,
                                              .planned_rows = count * (spans.count + chain)});
    table->moves_calls_on = bench->working_set;
    for (size_t i = 0; i < count; i++) {
        const char *const name = paths ? basename(paths[i]) : "typical";
        for (const size_t *span = spans.values; span < spans.values + spans.count; span++)
            race_mix(table, xasprintf("%s in %s", name, size_label(*span).text),
                     mix_draw(&histograms[i], *span, false));
        if (chain)
            race_mix(table, xasprintf("%s in a chain", name),
                     mix_draw(&histograms[i], USUAL_SPANS[0], true));
        histogram_free(&histograms[i]);
    }
}
