/* One copy, repeated: swept over its size, and over the distance between its buffers. */
#include "cli/bench/bench.h"
#include "cli/util/memory.h"
#include "cli/util/units.h"

/* As far from the cliff, and from 4K aliasing, as a distance can be. */
enum { NEUTRAL_DISTANCE = PAGE_BYTES / 2 };

/* A short copy is listed several times, so that the loop around it weighs less. */
enum { SHORT_COPY_MAX = 4096, SHORT_COPY_CALLS = 8 };

/* `calls` must last until the row has raced. */
static struct row *add_repeated(struct table *table, char *label, struct buffers buffers,
                                struct call call, struct call calls[SHORT_COPY_CALLS])
{
    const size_t count = call.size <= SHORT_COPY_MAX ? SHORT_COPY_CALLS : 1;
    for (size_t i = 0; i < count; i++)
        calls[i] = call;
    struct row *const row = table_add_calls(table, label, (struct workload){buffers, calls, count});
    row->has_offsets = true;
    row->src_offset = call.src;
    row->dst_offset = call.dst;
    return row;
}

void suite_sizes(struct bench *bench)
{
    static const size_t quick[] = {16, 200, 2113, 64 * KIB, 8 * MIB};
    static const size_t full[] = {1,        8,        16,        32,      64,      100,
                                  200,      400,      KIB,       2113,    4096,    8 * KIB,
                                  16 * KIB, 64 * KIB, 256 * KIB, 2 * MIB, 8 * MIB, 64 * MIB};
    const struct list sizes = sizes_or(bench, quick_or_full(bench, LIST_OF(quick), LIST_OF(full)));
    const size_t src = bench->src_offset;
    const size_t dst =
        bench->given & OPTION_DST_OFFSET ? bench->dst_offset : src + NEUTRAL_DISTANCE;
    struct table *table = bench_add_table(
        bench,
        (struct table){.name = "sizes",
                       .title = xasprintf("One size repeated, page + %zu to page + %zu", src, dst),
                       .axis = "size",
                       .columns = bench->routines,
                       .planned_rows = sizes.count});
    for (size_t i = 0; i < sizes.count; i++) {
        const size_t size = sizes.values[i];
        const struct buffers buffers = buffers_make(size + src + dst);
        struct call calls[SHORT_COPY_CALLS];
        add_repeated(table, xasprintf("%s", size_label(size).text), buffers,
                     (struct call){size, src, dst}, calls);
        table_race(table);
        buffers_free(buffers);
    }
}

static void sweep_distances(struct bench *bench, size_t size)
{
    static const size_t quick[] = {0, 1, 15, 16, 64, NEUTRAL_DISTANCE};
    static const size_t full[] = {0,   1,   8,   15,   16,   31,   32,   61,
                                  127, 128, 256, 2053, 3840, 4032, 4080, 4095};
    const struct list distances = quick_or_full(bench, LIST_OF(quick), LIST_OF(full));
    const size_t src = bench->src_offset;
    struct table *table = bench_add_table(
        bench,
        (struct table){.name = "distances",
                       .title = xasprintf("%s at each (dst - src) mod 4096", size_label(size).text),
                       .axis = "distance",
                       .columns = bench->routines,
                       .planned_rows = distances.count});
    const struct buffers buffers = buffers_make(size + src + PAGE_BYTES);
    struct call calls[COUNT_OF(full)][SHORT_COPY_CALLS];
    for (size_t i = 0; i < distances.count; i++)
        add_repeated(table, xasprintf("%zu", distances.values[i]), buffers,
                     (struct call){size, src, src + distances.values[i]}, calls[i]);
    table_race(table);
    buffers_free(buffers);
}

void suite_distances(struct bench *bench)
{
    /* Both buffers fit in L1, and glibc with AVX2 has turned to rep movsb even without FSRM. */
    static const size_t usual[] = {12 * KIB};
    const struct list sizes = sizes_or(bench, LIST_OF(usual));
    for (size_t i = 0; i < sizes.count; i++)
        sweep_distances(bench, sizes.values[i]);
}
