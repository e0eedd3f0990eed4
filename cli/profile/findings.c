#include "cli/profile/findings.h"

#include <stdlib.h>
#include <string.h>

/* The copies of one bin; a large bin's mean stands for their size. */
struct size_bin {
    uint64_t size;
    struct amount amount;
};

enum { SIZE_BINS = EXACT_SIZES + LARGE_BINS };

static struct size_bin size_bin(const struct counts *counts, size_t index)
{
    if (index < EXACT_SIZES) {
        const uint64_t calls = counts->exact_sizes[index];
        return (struct size_bin){index, {calls, calls * index}};
    }
    const struct amount amount = counts->large_sizes[index - EXACT_SIZES];
    return (struct size_bin){amount.calls ? amount.bytes / amount.calls : 0, amount};
}

static void add_amount(struct amount *sum, struct amount part)
{
    sum->calls += part.calls;
    sum->bytes += part.bytes;
}

static void add_shards(struct findings *findings, struct tally *tally)
{
    struct counts *const counts = &tally->shards[0];
    for (size_t shard = 1; shard < TALLY_SHARDS; shard++)
        for (size_t i = 0; i < sizeof *counts / sizeof(uint64_t); i++)
            ((uint64_t *)counts)[i] += ((const uint64_t *)&tally->shards[shard])[i];
    for (size_t i = 0; i < SIZE_BINS; i++) {
        const struct size_bin bin = size_bin(counts, i);
        const int bits = bin.size ? 64 - __builtin_clzll(bin.size) : 0;
        add_amount(&findings->size_classes[bits], bin.amount);
        add_amount(&counts->total[KIND_COPY], bin.amount);
    }
    findings->counts = counts;
}

static int by_path(const void *left, const void *right)
{
    const struct module *const *const a = left, *const *const b = right;
    return strcmp((*a)->path, (*b)->path);
}

static void list_programs(struct findings *findings, struct tally *tally)
{
    const struct module *sorted[TALLY_MODULES];
    for (size_t i = 0; i < TALLY_MODULES; i++) {
        tally->modules[i].path[TALLY_PATH_SIZE - 1] = '\0';
        sorted[i] = &tally->modules[i];
    }
    qsort(sorted, TALLY_MODULES, sizeof(const struct module *), by_path);
    for (size_t i = 0; i < TALLY_MODULES; i++) {
        if (sorted[i]->starts)
            findings->programs[findings->program_count++] = sorted[i];
        if (sorted[i]->awaited)
            findings->unseen_programs[findings->unseen_count++] = sorted[i]->path;
    }
}

static int most_bytes_first(const void *left, const void *right)
{
    const struct site *const a = left, *const b = right;
    if (a->in_window.bytes != b->in_window.bytes)
        return a->in_window.bytes > b->in_window.bytes ? -1 : 1;
    return (a->key > b->key) - (a->key < b->key);
}

void findings_add_up(struct findings *findings, struct tally *tally)
{
    add_shards(findings, tally);
    list_programs(findings, tally);
    qsort(tally->sites, TALLY_SITES, sizeof tally->sites[0], most_bytes_first);
    findings->tally = tally;
}

static void add_calls(struct distribution *distribution, uint64_t value, uint64_t calls)
{
    distribution_add(distribution, (size_t)value, (double)calls);
}

struct histogram findings_histogram(const struct findings *findings)
{
    struct histogram histogram = {0};
    for (size_t i = 0; i < SIZE_BINS; i++) {
        const struct size_bin bin = size_bin(findings->counts, i);
        const size_t size = bin.size < HISTOGRAM_MAX_SIZE ? (size_t)bin.size : HISTOGRAM_MAX_SIZE;
        add_calls(&histogram.sizes, size, bin.amount.calls);
    }
    uint64_t aligned[ALIGNMENT_CLASSES] = {0};
    for (size_t overlap = 0; overlap < 2; overlap++) {
        uint64_t calls = 0;
        for (size_t dst = 0; dst < ALIGNMENT_CLASSES; dst++)
            for (size_t src = 0; src < ALIGNMENT_CLASSES; src++) {
                const uint64_t count = findings->counts->shapes[overlap][dst][src];
                calls += count;
                aligned[dst] += count;
                aligned[src] += count;
            }
        add_calls(&histogram.overlaps, overlap, calls);
    }
    for (size_t i = 0; i < ALIGNMENT_CLASSES; i++)
        add_calls(&histogram.alignments, UINT64_C(1) << i, aligned[i]);
    return histogram;
}
