/* What a program's copies look like: the file that `smartcopy profile` saves and `smartcopy bench
 * --sizes` replays. smartcopy(1) describes the format. */
#ifndef CLI_RACE_HISTOGRAM_H
#define CLI_RACE_HISTOGRAM_H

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
    size_t count;
};

/* A weight of 0 adds nothing. */
void distribution_add(struct distribution *distribution, size_t value, double weight);

/* A value, as likely as its weight says. The seed is erand48's. */
size_t distribution_draw(const struct distribution *distribution, unsigned short seed[3]);

/* None of the three is empty in a histogram that was read. */
struct histogram {
    struct distribution sizes;      /* bytes */
    struct distribution overlaps;   /* 1 when source and destination overlap, else 0 */
    struct distribution alignments; /* of an address: a power of two */
};

/* The built-in one: a short body and a long tail. */
struct histogram typical_histogram(void);

/* Overwrites `text`. Returns NULL, or "line 2: ...". The caller frees that and the histogram. */
char *histogram_parse(struct histogram *histogram, char *text);

/* Any failure ends the command. */
struct histogram histogram_load(const char *path);

/* The caller checks the stream for errors. */
void histogram_write(const struct histogram *histogram, FILE *out);
void histogram_free(struct histogram *histogram);

#endif
