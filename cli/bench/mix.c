/* Mixes of sizes: the built-in one, or those of --sizes. */
#include "cli/measure/mix.h"
#include "cli/bench/bench.h"
#include "cli/util/memory.h"
#include "cli/util/units.h"

#include <string.h>

/* Addresses are drawn from this many bytes: within L1, and within L2. */
static const size_t spans[] = {8 * KIB, 256 * KIB};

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

    struct table *table =
        bench_add_table(bench, (struct table){.name = "mix",
                                              .title = xasprintf("One copy of a mix of sizes"),
                                              .axis = "mix",
                                              .unit = UNIT_NANOSECONDS,
                                              .columns = bench->routines,
                                              .planned_rows = count * COUNT_OF(spans)});
    for (size_t i = 0; i < count; i++) {
        const char *const name = paths ? basename(paths[i]) : "typical";
        for (size_t k = 0; k < COUNT_OF(spans); k++) {
            const struct workload mix = mix_draw(&histograms[i], spans[k], false);
            table_add_calls(table, xasprintf("%s in %s", name, size_label(spans[k]).text), mix);
            table_race(table);
            mix_free(mix);
        }
        histogram_free(&histograms[i]);
    }
}
