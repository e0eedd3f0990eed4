/* What a program's copies look like: the file that `smartcopy profile` saves and `smartcopy bench
 * --sizes` replays. smartcopy(1) describes the format. */
#ifndef CLI_RACE_HISTOGRAM_H
#define CLI_RACE_HISTOGRAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum {
    HISTOGRAM_VERSION = 1,
    HISTOGRAM_MAX_FILE_BYTES = 4 << 20,
    HISTOGRAM_MAX_SIZE = 1 << 30,
    HISTOGRAM_MAX_ALIGNMENT = 4096,
};

struct bin {
    size_t value;
    double weight;     /* above 0; only its ratio to the others matters */
    double cumulative; /* of the weights up to and including this one */
};

/* All zero is empty. */
struct distribution {
    struct bin *bins;
    size_t count, capacity;
    size_t largest; /* value */
};

/* None of the three is empty in a histogram that was read. */
struct histogram {
    struct distribution sizes;      /* bytes */
    struct distribution overlaps;   /* 1 when source and destination overlap, else 0 */
    struct distribution alignments; /* of an address: a power of two */
};

/* "line 2: ...", in printable ASCII and without the file's name. */
struct histogram_error {
    char message[200];
};

/* The built-in one: a short body and a long tail. */
struct histogram typical_histogram(void);

/* On failure these fill *error and leave nothing to free. */
bool histogram_parse(struct histogram *histogram, const char *bytes, size_t length,
                     struct histogram_error *error);
bool histogram_load(struct histogram *histogram, const char *path, struct histogram_error *error);

/* The caller checks the stream for errors. */
void histogram_write(const struct histogram *histogram, FILE *out);
void histogram_free(struct histogram *histogram);

/* A weight of 0 adds nothing. False when out of memory. */
bool distribution_add(struct distribution *distribution, size_t value, double weight);

/* By value, so that the order of a file's pairs does not change what is drawn. */
void distribution_sort(struct distribution *distribution);

/* A value, as likely as its weight says. Advances *seed, which may start at any number. */
size_t distribution_draw(const struct distribution *distribution, uint64_t *seed);

#endif
