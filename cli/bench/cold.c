/* Calls that go to and from memory that is in no cache. */
#include "cli/bench/bench.h"
#include "cli/measure/mix.h"
#include "cli/util/memory.h"
#include "cli/util/units.h"

#include <stdlib.h>

/* The working set is several times any L3 cache that one core has. */
#define USUAL_WORKING_SET (512 * MIB)
#define TURN_BYTES (128 * MIB)

void suite_cold(struct bench *bench)
{
    static const size_t quick[] = {4100, 300000};
    static const size_t full[] = {1000, 4100, 16400, 66000, 300000, 1100000, 5000000};
    static const char *const ways[COLD_WAYS] = {[WARM_TO_COLD] = "warm to cold",
                                                [COLD_TO_COLD] = "cold to cold",
                                                [COLD_TO_WARM] = "cold to warm"};
    const struct list sizes = sizes_or(bench, LIST_OF(quick), LIST_OF(full));
    const size_t span = bench->working_set ? bench->working_set : USUAL_WORKING_SET;
    const bool filling = bench->operation == OPERATION_FILL;
    const size_t way_count = filling ? 1 : COLD_WAYS;
    struct table *table =
        bench_add_table(bench, (struct table){.name = "cold",
                                              .title = xasprintf("One size, at random places in %s",
                                                                 size_label(span).text),
                                              .axis = "size",
                                              .planned_rows = sizes.count * way_count});
    table->moves_calls_on = true; /* or a turn of short calls would stay in the cache */
    const struct buffers buffers = buffers_make(span + list_largest(sizes));
    for (size_t i = 0; i < sizes.count; i++)
        for (enum cold_way way = 0; way < way_count; way++) {
            const struct workload cold =
                cold_draw(buffers, way, sizes.values[i], smaller(span, TURN_BYTES));
            table_add_calls(table,
                            xasprintf("%s %s", size_label(sizes.values[i]).text,
                                      filling ? "to cold" : ways[way]),
                            cold);
            table_race(table);
            free(cold.calls);
        }
    buffers_free(buffers);
}
