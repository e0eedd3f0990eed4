#include "cli/profile/findings.h"

#include "base/prefault.h"
#include "cli/profile/gaps.h"
#include "cli/util/memory.h"

#include <stdlib.h>
#include <string.h>

/* Prefaulting is worth its risks if the faults that it spares take this long, and this share of the
 * running time. */
static const double notable_fault_seconds = 0.01, notable_fault_share = 0.1;

const char *const kind_names[KIND_COUNT] = {"copy", "read", "write"};
const char *const kind_plurals[KIND_COUNT] = {"copies", "reads", "writes"};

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
    counts->judged_bytes[KIND_COPY] = counts->total[KIND_COPY].bytes;
    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        findings->bytes_in_window += counts->in_window[kind].bytes;
    for (enum writer writer = 0; writer < WRITER_COUNT; writer++)
        findings->fresh_bytes += counts->fresh_bytes[writer];
    const uint64_t seen = counts->total[KIND_READ].bytes + counts->total[KIND_WRITE].bytes -
                          counts->socket_call_bytes;
    const uint64_t moved = findings->outcome.io_bytes;
    findings->unseen_bytes = moved > seen ? moved - seen : 0;
    findings->counts = counts;
}

static int by_path(const void *left, const void *right)
{
    const struct module *const *const a = left, *const *const b = right;
    return strcmp((*a)->path, (*b)->path);
}

static void widen_window(struct findings *findings, const struct cliff_glibc *release)
{
    if (!release->max)
        return;
    findings->min_copy =
        findings->max_copy ? smaller(findings->min_copy, release->min) : release->min;
    findings->max_copy = larger(findings->max_copy, release->max);
}

static void list_programs(struct findings *findings, struct tally *tally)
{
    for (struct module *module = tally->modules; module < tally->modules + TALLY_MODULES;
         module++) {
        module->path[TALLY_PATH_SIZE - 1] = '\0';
        if (module->hides_copies)
            findings->bypass = module->path;
        if (!module->starts)
            continue;
        findings->programs[findings->program_count++] = module;
        widen_window(findings, cliff_glibc((unsigned)module->glibc));
    }
    qsort(findings->programs, findings->program_count, sizeof(const struct module *), by_path);
}

static int by_name(const void *left, const void *right)
{
    const struct launch_record *const a = left, *const b = right;
    return strncmp(a->name, b->name, sizeof a->name - 1);
}

static void list_unseen_programs(struct findings *findings, struct tally *tally)
{
    qsort(tally->launches, TALLY_LAUNCHES, sizeof tally->launches[0], by_name);
    const struct launch_record *last = NULL;
    for (size_t i = 0; i < TALLY_LAUNCHES; i++) {
        struct launch_record *const record = &tally->launches[i];
        if (!record->key || (last && by_name(last, record) == 0))
            continue;
        record->name[sizeof record->name - 1] = '\0';
        findings->unseen_programs[findings->unseen_count++] = record->name;
        last = record;
    }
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

/* Each kind by itself, so that much of one cannot hide another. */
static void judge(struct findings *findings, const char *known_gap)
{
    const bool some_unseen = gaps_add_unseen(findings, known_gap);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        const uint64_t slow = findings->counts->in_window[kind].bytes;
        enum verdict verdict = slow ? VERDICT_NEGLIGIBLE : VERDICT_CLEAR;
        const bool has_gap = kind == KIND_COPY ? gaps_add_hidden_copies(findings)
                                               : gaps_add_unjudged(findings, kind);
        if (has_gap || some_unseen)
            verdict = VERDICT_UNKNOWN;
        if (is_notable(slow, findings->counts->judged_bytes[kind]))
            verdict = VERDICT_AFFECTED;
        findings->kind_verdicts[kind] = verdict;
        if (verdict > findings->verdict)
            findings->verdict = verdict;
    }
}

static const char *against_prefault(const struct findings *findings)
{
    const double seconds = fault_seconds(findings->counts->prefault_bytes);
    if (!smartcopy_pages_prefault_pays())
        return "it needs Linux 6.1 or later, with huge pages in madvise mode";
    if (seconds < notable_fault_seconds)
        return "large calls met few page faults";
    if (seconds < notable_fault_share * findings->outcome.busy_seconds)
        return "those page faults are a small part of the running time";
    return NULL;
}

struct findings *findings_make(struct tally *tally, char *const *argv, struct outcome outcome,
                               const char *known_gap)
{
    struct findings *const findings = xcalloc(1, sizeof *findings);
    findings->argv = argv;
    findings->outcome = outcome;
    add_up(findings, tally);
    list_programs(findings, tally);
    list_unseen_programs(findings, tally);
    name_sites(findings, tally);
    judge(findings, known_gap);
    findings->against_prefault = against_prefault(findings);
    return findings;
}

void findings_free(struct findings *findings)
{
    free(findings->gaps);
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
        add_calls(&histogram.sizes, smaller(bin.size, HISTOGRAM_MAX_SIZE), bin.amount.calls);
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
