#include "cli/measure/histogram.h"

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
