#include "cli/race/histogram.h"

#include "cli/util/message.h"

#include <stdlib.h>

bool distribution_add(struct distribution *distribution, size_t value, double weight)
{
    if (weight <= 0)
        return true;
    const size_t count = distribution->count;
    const double before = count ? distribution->bins[count - 1].cumulative : 0;
    if (count == distribution->capacity) {
        const size_t capacity = 2 * count + 8;
        struct bin *const bins = realloc(distribution->bins, capacity * sizeof *bins);
        if (!bins)
            return false;
        distribution->bins = bins;
        distribution->capacity = capacity;
    }
    distribution->bins[distribution->count++] = (struct bin){value, weight, before + weight};
    if (value > distribution->largest)
        distribution->largest = value;
    return true;
}

/* A model. A share of about n / (n + MEDIAN) of the copies is n bytes or fewer, which gives the
 * short body and the long tail that programs have, and whole words are favoured. */
struct histogram typical_histogram(void)
{
    enum { MEDIAN = 24, LARGEST = 64 << 10, WORD = 8, WORD_WEIGHT = 4 };
    struct histogram histogram = {0};
    bool added = distribution_add(&histogram.alignments, 1, 1) &&
                 distribution_add(&histogram.alignments, WORD, 1);
    for (size_t size = 0; added && size <= LARGEST; size++) {
        const double shifted = (double)(size + MEDIAN);
        const double weight = size && size % WORD == 0 ? WORD_WEIGHT : 1;
        added = distribution_add(&histogram.sizes, size, weight / (shifted * shifted));
    }
    if (!added)
        fatal("out of memory");
    return histogram;
}

static int by_value(const void *left, const void *right)
{
    const struct bin *const a = left, *const b = right;
    if (a->value != b->value)
        return a->value < b->value ? -1 : 1;
    return (a->weight > b->weight) - (a->weight < b->weight);
}

void distribution_sort(struct distribution *distribution)
{
    struct bin *const bins = distribution->bins;
    qsort(bins, distribution->count, sizeof *bins, by_value);
    double sum = 0;
    for (size_t i = 0; i < distribution->count; i++)
        bins[i].cumulative = sum += bins[i].weight;
}

/* From 0 up to but not including 1: the high bits of Knuth's 64-bit congruential generator. */
static double next_fraction(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (double)(*seed >> 11) * 0x1p-53;
}

size_t distribution_draw(const struct distribution *distribution, uint64_t *seed)
{
    const struct bin *const bins = distribution->bins;
    size_t low = 0, high = distribution->count - 1;
    const double target = next_fraction(seed) * bins[high].cumulative;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (bins[middle].cumulative > target)
            high = middle;
        else
            low = middle + 1;
    }
    return bins[low].value;
}

static void write_line(const char *comment, const struct distribution *distribution, FILE *out)
{
    fprintf(out, "# %s\n", comment);
    for (size_t i = 0; i < distribution->count; i++)
        fprintf(out, "%s%zu:%.17g", i ? "," : "", distribution->bins[i].value,
                distribution->bins[i].weight);
    fputc('\n', out);
}

void histogram_write(const struct histogram *histogram, FILE *out)
{
    fprintf(out, "smartcopy-histogram %d\n", HISTOGRAM_VERSION);
    write_line("size in bytes:share", &histogram->sizes, out);
    write_line("overlap (1) or none (0):share", &histogram->overlaps, out);
    write_line("alignment:share", &histogram->alignments, out);
}

void histogram_free(struct histogram *histogram)
{
    free(histogram->sizes.bins);
    free(histogram->overlaps.bins);
    free(histogram->alignments.bins);
    *histogram = (struct histogram){0};
}
