/* One call, repeated: swept over its size, and over where its buffers lie. */
#include "cli/bench/bench.h"
#include "cli/util/memory.h"
#include "cli/util/units.h"

#include <string.h>

/* As far from the cliff, and from 4K aliasing, as a distance can be. */
enum { NEUTRAL_DISTANCE = PAGE_BYTES / 2 };

void suite_sizes(struct bench *bench)
{
    static const size_t quick[] = {16, 200, 2113, 64 * KIB, 8 * MIB};
    static const size_t full[] = {1,        8,        16,        32,      64,      100,
                                  200,      400,      KIB,       2113,    4096,    8 * KIB,
                                  16 * KIB, 64 * KIB, 256 * KIB, 2 * MIB, 8 * MIB, 64 * MIB};
    const struct list sizes = sizes_or(bench, LIST_OF(quick), LIST_OF(full));
    const size_t src = bench->src_offset;
    const size_t dst =
        bench->given & OPTION_DST_OFFSET ? bench->dst_offset : src + NEUTRAL_DISTANCE;
    struct table *table = bench_add_table(
        bench,
        (struct table){.name = "sizes",
                       .title =
                           bench->operation == OPERATION_FILL
                               ? xasprintf("One size repeated, at page + %zu", dst)
                               : xasprintf("One size repeated, page + %zu to page + %zu", src, dst),
                       .axis = "size",
                       .planned_rows = sizes.count,
                       .timed_turns = true});
    for (size_t i = 0; i < sizes.count; i++) {
        const size_t size = sizes.values[i];
        const struct buffers buffers = buffers_make(size + src + dst);
        table_add_repeated(table, xasprintf("%s", size_label(size).text), buffers,
                           (struct call){size, src, dst});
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
        bench, (struct table){
                   .name = "distances",
                   .title = xasprintf("%s at each %s mod 4096", size_label(size).text,
                                      bench->operation == OPERATION_FILL ? "dst" : "(dst - src)"),
                   .axis = "distance",
                   .planned_rows = distances.count,
                   .timed_turns = true});
    const struct buffers buffers = buffers_make(size + src + PAGE_BYTES);
    for (size_t i = 0; i < distances.count; i++)
        table_add_repeated(table, xasprintf("%zu", distances.values[i]), buffers,
                           (struct call){size, src, src + distances.values[i]});
    table_race(table);
    buffers_free(buffers);
}

void suite_distances(struct bench *bench)
{
    /* Both buffers fit in L1, and glibc with AVX2 has turned to rep movsb even without FSRM. */
    static const size_t usual[] = {12 * KIB};
    const struct list sizes = sizes_or(bench, LIST_OF(usual), LIST_OF(usual));
    for (size_t i = 0; i < sizes.count; i++)
        sweep_distances(bench, sizes.values[i]);
}

struct offsets {
    size_t src, dst;
};

static struct table *start_table(struct bench *bench, const char *name, const char *title,
                                 size_t rows)
{
    return bench_add_table(bench, (struct table){.name = name,
                                                 .title = xasprintf("%s", title),
                                                 .axis = "size and offsets",
                                                 .planned_rows = rows});
}

static void race_call(struct table *table, struct buffers buffers, struct call call)
{
    table_add_repeated(
        table, xasprintf("%s, +%zu to +%zu", size_label(call.size).text, call.src, call.dst),
        buffers, call);
    table_race(table);
}

/* Races each size at each pair of offsets, none over two pages, in buffers from `make`. */
static void sweep_pairs(struct bench *bench, const char *name, const char *title, struct list sizes,
                        const struct offsets *pairs, size_t pair_count,
                        struct buffers (*make)(size_t))
{
    struct table *table = start_table(bench, name, title, sizes.count * pair_count);
    const struct buffers buffers = make(list_largest(sizes) + 2 * PAGE_BYTES);
    for (size_t i = 0; i < sizes.count; i++)
        for (const struct offsets *pair = pairs; pair < pairs + pair_count; pair++)
            race_call(table, buffers, (struct call){sizes.values[i], pair->src, pair->dst});
    buffers_free(buffers);
}

/* Aligned; two on the cliff, the second as from mmap to malloc; both misaligned; the source alone.
 */
static const struct offsets GRID[] = {{0, 0}, {0, 1}, {0, 16}, {5, 2058}, {1040, 0}};

void suite_grid(struct bench *bench)
{
    static const size_t quick[] = {16, 200, 2113, 65536};
    static const size_t full[] = {1,     7,     16,     31,     48,      64,     100,
                                  200,   400,   777,    1500,   2113,    4096,   8193,
                                  16384, 65536, 262145, 524287, 2 * MIB, 8 * MIB};
    sweep_pairs(bench, "grid", "One size repeated, at offsets from two page boundaries",
                sizes_or(bench, LIST_OF(quick), LIST_OF(full)), GRID, COUNT_OF(GRID), buffers_make);
}

void suite_move(struct bench *bench)
{
    static const size_t quick[] = {24, 2113}, full[] = {24, 300, 2113, 8193, 262145, 8 * MIB};
    static const struct offsets pairs[] = {{0, 1},  {1, 0},  {0, 5},    {5, 0},
                                           {0, 64}, {64, 0}, {0, 4097}, {4097, 0}};
    for (size_t i = 0; i < bench->routines.count; i++) /* libc's memcpy need not allow an overlap */
        if (strcmp(bench->routines.routines[i].name, "libc") == 0)
            bench->routines.routines[i].copy = memmove;
    sweep_pairs(bench, "move", "One size repeated, moved up or down within a buffer",
                sizes_or(bench, LIST_OF(quick), LIST_OF(full)), pairs, COUNT_OF(pairs),
                buffers_shared);
}

void suite_large(struct bench *bench)
{
    static const struct call calls[] = {{64 * MIB, 0, 0}, {64 * MIB, 0, 16}, {512 * MIB, 5, 2058}};
    const size_t count = COUNT_OF(calls) - (bench->given & OPTION_QUICK ? 1 : 0);
    struct table *table = start_table(bench, "large", "One call that no cache holds", count);
    const struct buffers buffers = buffers_make(calls[count - 1].size + PAGE_BYTES);
    for (size_t i = 0; i < count; i++)
        race_call(table, buffers, calls[i]);
    buffers_free(buffers);
}
