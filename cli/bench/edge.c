/* Short calls where a masked move is slow: beside an absent page, at NULL, and when a load must
 * wait for the store before it. */
#include "base/pages.h"
#include "cli/bench/bench.h"
#include "cli/util/memory.h"

#include <sys/mman.h>

/* Four pages: one in use, one that may not be touched, one in use, and one never touched. */
static char *map_pages(size_t page)
{
    char *const pages = smartcopy_pages_map(4 * page);
    if (!pages || mprotect(pages + page, page, PROT_NONE) != 0)
        fatal_errno("cannot map four pages");
    pages[0] = pages[2 * page] = 1;
    return pages;
}

void suite_edge(struct bench *bench)
{
    const size_t page = smartcopy_page_size();
    char *const pages = map_pages(page);
    const struct buffers plain = buffers_make(page);
    struct {
        const char *labels[2]; /* by operation */
        char *src, *dst;
        size_t count;
        struct call calls[2];
    } rows[] = {
        {{"8 B from before an unmapped page", "8 B"}, pages, plain.dst, 1, {{8, page - 8, 64}}},
        {{"8 B to before an untouched page", "8 B before an untouched page"},
         plain.src,
         pages,
         1,
         {{8, 64, 3 * page - 8}}},
        {{"0 B from NULL", "0 B"}, NULL, plain.dst, 1, {{0, 0, 64}}},
        {{"0 B from NULL to NULL", "0 B at NULL"}, NULL, NULL, 1, {{0, 0, 0}}},
        {{"16 B there and back", "16 B here and there"},
         plain.src,
         plain.src,
         2,
         {{16, 64, 512}, {16, 512, 64}}},
    };
    struct table *table = bench_add_table(
        bench, (struct table){.name = "edge",
                              .title = xasprintf("One short call in an awkward place"),
                              .axis = "case",
                              .unit = UNIT_NANOSECONDS,
                              .planned_rows = COUNT_OF(rows)});
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        table_add_calls(table, xasprintf("%s", rows[i].labels[bench->operation]),
                        (struct workload){.buffers = {.src = rows[i].src, .dst = rows[i].dst},
                                          .calls = rows[i].calls,
                                          .count = rows[i].count});
        table_race(table);
    }
    buffers_free(plain);
    smartcopy_pages_unmap(pages, 4 * page);
}
