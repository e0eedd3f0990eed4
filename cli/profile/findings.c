#include "cli/profile/findings.h"

#include "cli/util/memory.h"
#include "cli/util/units.h"

#include <stdlib.h>
#include <string.h>

/* Less than this takes a quarter of a millisecond even in the window. */
static const uint64_t notable_bytes = MIB;

/* Chance alone puts 31 of 4096 distances, 0.76%, in the window. */
static const double notable_share = 0.01;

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

static void add_up(struct findings *findings, struct tally *tally)
{
    struct counts *const counts = &tally->shards[0];
    for (size_t i = 1; i < TALLY_SHARDS; i++)
        counts_add(counts, &tally->shards[i]);
    for (size_t i = 0; i < SIZE_BINS; i++) {
        const struct size_bin bin = size_bin(counts, i);
        const int bits = bin.size ? 64 - __builtin_clzll(bin.size) : 0;
        add_amount(&findings->size_classes[bits], bin.amount);
        add_amount(&counts->total[KIND_COPY], bin.amount);
    }
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        findings->bytes += counts->total[kind].bytes;
        findings->bytes_in_window += counts->in_window[kind].bytes;
    }
    const uint64_t seen = counts->total[KIND_READ].bytes + counts->total[KIND_WRITE].bytes;
    const uint64_t moved = findings->outcome.kernel_bytes;
    findings->unseen_bytes = moved > seen ? moved - seen : 0;
    findings->counts = counts;
}

static int by_path(const void *left, const void *right)
{
    const struct module *const *const a = left, *const *const b = right;
    return strcmp((*a)->path, (*b)->path);
}

static void list_programs(struct findings *findings, struct tally *tally)
{
    for (struct module *module = tally->modules; module < tally->modules + TALLY_MODULES;
         module++) {
        module->path[TALLY_PATH_SIZE - 1] = '\0';
        if (module->starts)
            findings->programs[findings->program_count++] = module;
    }
    qsort(findings->programs, findings->program_count, sizeof(const struct module *), by_path);
}

static int most_bytes_first(const void *left, const void *right)
{
    const struct site *const a = left, *const b = right;
    if (a->in_window.bytes != b->in_window.bytes)
        return a->in_window.bytes > b->in_window.bytes ? -1 : 1;
    return (a->key > b->key) - (a->key < b->key);
}

static void name_sites(struct findings *findings, struct tally *tally)
{
    qsort(tally->sites, TALLY_SITES, sizeof tally->sites[0], most_bytes_first);
    for (size_t i = 0; i < MAX_REPORTED_SITES && tally->sites[i].in_window.bytes; i++) {
        const struct site *const site = &tally->sites[i];
        const char *const module = tally->modules[site_module(site->key)].path;
        const uint64_t offset = site_offset(site->key);
        findings->sites[findings->site_count++] = (struct named_site){
            site_kind(site->key), module, offset, symbol_in_file(module, offset), site->in_window};
    }
}

static char *describe_gap(const struct findings *findings, const char *obstacle)
{
    const char *const program = findings->argv[0];
    if (obstacle)
        return xasprintf("%s", obstacle);
    if (!findings->program_count)
        return xasprintf("the profiler never reached %s", program);
    if (findings->outcome.others_live_on && !findings->outcome.timed)
        return xasprintf("%s left processes running: use --duration to follow them", program);
    const uint64_t unseen = findings->unseen_bytes, moved = findings->outcome.kernel_bytes;
    if (unseen >= notable_bytes && unseen > moved / 2)
        return xasprintf("the profiler missed %s of the %s that the kernel read and wrote",
                         rounded_size_label(unseen).text, rounded_size_label(moved).text);
    return NULL;
}

static enum verdict judge(const struct findings *findings)
{
    const uint64_t slow = findings->bytes_in_window;
    if (slow >= notable_bytes && (double)slow >= notable_share * (double)findings->bytes)
        return VERDICT_AFFECTED;
    if (findings->gap)
        return VERDICT_UNKNOWN;
    return slow ? VERDICT_NEGLIGIBLE : VERDICT_CLEAR;
}

struct findings *findings_make(struct tally *tally, char *const *argv, struct outcome outcome,
                               const char *obstacle)
{
    struct findings *const findings = xcalloc(1, sizeof *findings);
    findings->argv = argv;
    findings->outcome = outcome;
    add_up(findings, tally);
    list_programs(findings, tally);
    name_sites(findings, tally);
    findings->gap = describe_gap(findings, obstacle);
    findings->verdict = judge(findings);
    return findings;
}

void findings_free(struct findings *findings)
{
    free(findings->gap);
    free(findings);
}

static void add_calls(struct distribution *distribution, uint64_t value, uint64_t calls)
{
    if (!distribution_add(distribution, (size_t)value, (double)calls))
        fatal("out of memory");
}

struct histogram findings_histogram(const struct findings *findings)
{
    struct histogram histogram = {0};
    for (size_t i = 0; i < SIZE_BINS; i++) {
        const struct size_bin bin = size_bin(findings->counts, i);
        add_calls(&histogram.sizes, bin.size < HISTOGRAM_MAX_SIZE ? bin.size : HISTOGRAM_MAX_SIZE,
                  bin.amount.calls);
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
