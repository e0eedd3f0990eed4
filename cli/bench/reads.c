/* Reading a cached file, where Linux does the copying. */
#include "cli/measure/reads.h"
#include "cli/bench/bench.h"
#include "cli/util/memory.h"
#include "cli/util/units.h"

#include <stdlib.h>
#include <unistd.h>

static void race_whole_file(struct table *table, size_t size)
{
    const int fd = cached_file(size);
    char *path = path_of_descriptor(fd);
    struct row *row = table_add_row(table, xasprintf("%s", size_label(size).text), (double)size);
    row->contestants[0] = (struct contestant){.run = run_read_file, .job = path};
    row->contestants[1] = (struct contestant){.run = run_read_malloc, .job = path};
    table_race(table);
    free(path);
    close(fd);
}

static void sweep_offsets(struct bench *bench, size_t size)
{
    static const size_t offsets[] = {0, 1, 8, 16, 24, 32, 48, 64, 128, 256, 2048, 4080};
    struct table *table = bench_add_table(
        bench, (struct table){
                   .name = "read_offsets",
                   .title = xasprintf("read() of %s into a buffer at page + offset",
                                      size_label(size).text),
                   .axis = "offset",
                   .columns = {.count = 2, .routines = {{.name = "io_place"}, {.name = "read"}}},
                   .planned_rows = COUNT_OF(offsets)});
    char *pages = touched_alloc(size + PAGE_BYTES, 0);
    struct read_job placed = {cached_file(size), pages + placed_offset(), size};
    struct read_job unplaced[COUNT_OF(offsets)];
    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        unplaced[i] = (struct read_job){placed.fd, pages + offsets[i], size};
        struct row *row = table_add_row(table, xasprintf("%zu", offsets[i]), (double)size);
        row->has_offsets = true;
        row->dst_offset = offsets[i];
        row->contestants[0] = (struct contestant){.run = run_reads, .job = &placed};
        row->contestants[1] = (struct contestant){.run = run_reads, .job = &unplaced[i]};
    }
    table_race(table);
    close(placed.fd);
    touched_free(pages, size + PAGE_BYTES);
}

void suite_read(struct bench *bench)
{
    static const size_t quick[] = {64 * MIB};
    static const size_t full[] = {100, 4 * KIB, 64 * KIB, MIB, 8 * MIB, 64 * MIB};
    const struct list sizes = sizes_or(bench, LIST_OF(quick), LIST_OF(full));
    struct table *table = bench_add_table(
        bench,
        (struct table){
            .name = "read",
            .title = xasprintf("A whole cached file, from open to free"),
            .axis = "file size",
            .columns = {.count = 2, .routines = {{.name = "read_file"}, {.name = "read_malloc"}}},
            .planned_rows = sizes.count});
    for (size_t i = 0; i < sizes.count; i++)
        race_whole_file(table, sizes.values[i]);
    if (bench->given & OPTION_QUICK)
        return;
    static const size_t cached[] = {256 * KIB}; /* so that memory's own limit hides nothing */
    const struct list swept = sizes_or(bench, LIST_OF(cached), LIST_OF(cached));
    for (size_t i = 0; i < swept.count; i++)
        sweep_offsets(bench, swept.values[i]);
}
