/* One copy, repeated: swept over its size, and over the distance between its buffers. */
#include "cli/bench/suites.h"
#include "cli/util/memory.h"
#include "cli/util/units.h"

/* As far from the cliff, and from 4K aliasing, as a distance can be. */
enum { NEUTRAL_DISTANCE = PAGE_BYTES / 2 };

/* A short copy is listed several times, so that the loop around it weighs less. */
enum { SHORT_COPY_MAX = 4096, SHORT_COPY_CALLS = 8 };

struct copy {
    char *label;
    struct copy_call calls[SHORT_COPY_CALLS];
};

static struct copy copy_of(char *label, struct copy_call call)
{
    struct copy copy;
    copy.label = label;
    for (size_t i = 0; i < SHORT_COPY_CALLS; i++)
        copy.calls[i] = call;
    return copy;
}

/* They race together, in buffers that fit the last of them. */
static void race_copies(struct table *table, const struct settings *settings,
                        const struct copy *copies, size_t count)
{
    const struct copy_call last = copies[count - 1].calls[0];
    const size_t room = last.size + last.src + last.dst;
    char *src = touched_alloc(room, 1), *dst = touched_alloc(room, 2);
    for (const struct copy *copy = copies; copy < copies + count; copy++) {
        const struct copy_call call = copy->calls[0];
        const struct row row = {.label = copy->label,
                                .bytes = (double)call.size,
                                .has_offsets = true,
                                .src_offset = call.src,
                                .dst_offset = call.dst};
        table_add_copies(table, settings, row, dst, src, copy->calls,
                         call.size <= SHORT_COPY_MAX ? SHORT_COPY_CALLS : 1);
    }
    table_race(table, settings);
    touched_free(src, room);
    touched_free(dst, room);
}

void suite_sizes(struct bench *bench)
{
    static const size_t quick[] = {16, 200, 2113, 64 * KIB, 8 * MIB};
    static const size_t full[] = {1,        8,        16,        32,      64,      100,
                                  200,      400,      KIB,       2113,    4096,    8 * KIB,
                                  16 * KIB, 64 * KIB, 256 * KIB, 2 * MIB, 8 * MIB, 64 * MIB};
    const struct settings *settings = bench->settings;
    const struct list sizes =
        sizes_or(settings, quick_or_full(settings, LIST_OF(quick), LIST_OF(full)));
    const size_t src = settings->src_offset;
    const size_t dst =
        settings->given & OPTION_DST_OFFSET ? settings->dst_offset : src + NEUTRAL_DISTANCE;
    struct table *table = table_start(
        bench,
        (struct table){.name = "sizes",
                       .title = xasprintf("One size repeated, page + %zu to page + %zu", src, dst),
                       .axis = "size",
                       .planned_rows = sizes.count});
    table_add_routines(table, settings);
    for (size_t i = 0; i < sizes.count; i++) {
        const struct copy copy = copy_of(xasprintf("%s", size_label(sizes.values[i]).text),
                                         (struct copy_call){sizes.values[i], src, dst});
        race_copies(table, settings, &copy, 1);
    }
}

static void sweep_distances(struct bench *bench, size_t size)
{
    static const size_t quick[] = {0, 1, 15, 16, 64, NEUTRAL_DISTANCE};
    static const size_t full[] = {0,   1,   8,   15,   16,   31,   32,   61,
                                  127, 128, 256, 2053, 3840, 4032, 4080, 4095};
    const struct settings *settings = bench->settings;
    const struct list distances = quick_or_full(settings, LIST_OF(quick), LIST_OF(full));
    const size_t src = settings->src_offset;
    struct table *table = table_start(
        bench,
        (struct table){.name = "distances",
                       .title = xasprintf("%s at each (dst - src) mod 4096", size_label(size).text),
                       .axis = "distance",
                       .planned_rows = distances.count});
    table_add_routines(table, settings);
    struct copy copies[COUNT_OF(full)] = {0};
    for (size_t i = 0; i < distances.count; i++)
        copies[i] = copy_of(xasprintf("%zu", distances.values[i]),
                            (struct copy_call){size, src, src + distances.values[i]});
    race_copies(table, settings, copies, distances.count);
}

void suite_distances(struct bench *bench)
{
    /* Both buffers fit in L1, and glibc with AVX2 has turned to rep movsb even without FSRM. */
    static const size_t usual[] = {12 * KIB};
    const struct list sizes = sizes_or(bench->settings, LIST_OF(usual));
    for (size_t i = 0; i < sizes.count; i++)
        sweep_distances(bench, sizes.values[i]);
}
