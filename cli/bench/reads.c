/* Reading a cached file, where Linux does the copying. */
#include "cli/bench/suites.h"

#include "cli/measure/files.h"
#include "cli/util/memory.h"
#include "cli/util/units.h"

#include <stdlib.h>
#include <unistd.h>

static void race_whole_file(struct table *table, const struct settings *settings, size_t size)
{
    const int fd = cached_file(size);
    char *path = path_of_descriptor(fd);
    struct contestant contestants[] = {{.run = run_read_file, .job = path},
                                       {.run = run_read_malloc, .job = path}};
    const struct row row = {.label = xasprintf("%s", size_label(size).text), .bytes = (double)size};
    table_add_row(table, row, contestants, 1);
    table_race(table, settings);
    free(path);
    close(fd);
}

static void sweep_offsets(struct bench *bench, size_t size)
{
    static const size_t offsets[] = {0, 1, 8, 16, 24, 32, 48, 64, 128, 256, 2048, 4080};
    struct table *table = table_start(
        bench, (struct table){.name = "read_offsets",
                              .title = xasprintf("read() of %s into a buffer at page + offset",
                                                 size_label(size).text),
                              .axis = "offset",
                              .planned_rows = COUNT_OF(offsets)});
    table_add_column(table, "io_place");
    table_add_column(table, "read");
    char *pages = touched_alloc(size + PAGE_BYTES, 0);
    struct read_job placed = {cached_file(size), pages + placed_offset(), size};
    struct read_job unplaced[COUNT_OF(offsets)];
    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        unplaced[i] = (struct read_job){placed.fd, pages + offsets[i], size};
        struct contestant contestants[] = {{.run = run_reads, .job = &placed},
                                           {.run = run_reads, .job = &unplaced[i]}};
        const struct row row = {.label = xasprintf("%zu", offsets[i]),
                                .bytes = (double)size,
                                .has_offsets = true,
                                .dst_offset = offsets[i]};
        table_add_row(table, row, contestants, 1);
    }
    table_race(table, bench->settings);
    close(placed.fd);
    touched_free(pages, size + PAGE_BYTES);
}

void suite_read(struct bench *bench)
{
    static const size_t quick[] = {64 * MIB};
    static const size_t full[] = {100, 4 * KIB, 64 * KIB, MIB, 8 * MIB, 64 * MIB};
    const struct settings *settings = bench->settings;
    const struct list sizes =
        sizes_or(settings, quick_or_full(settings, LIST_OF(quick), LIST_OF(full)));
    struct table *table = table_start(
        bench, (struct table){.name = "read",
                              .title = xasprintf("A whole cached file, from open to free"),
                              .axis = "file size",
                              .planned_rows = sizes.count});
    table_add_column(table, "read_file");
    table_add_column(table, "read_malloc");
    for (size_t i = 0; i < sizes.count; i++)
        race_whole_file(table, settings, sizes.values[i]);
    if (settings->given & OPTION_QUICK)
        return;
    static const size_t cached[] = {256 * KIB}; /* so that memory's own limit hides nothing */
    const struct list swept = sizes_or(settings, LIST_OF(cached));
    for (size_t i = 0; i < swept.count; i++)
        sweep_offsets(bench, swept.values[i]);
}
