/* What a tally says, ready to be reported. */
#ifndef CLI_PROFILE_FINDINGS_H
#define CLI_PROFILE_FINDINGS_H

#include "cli/measure/histogram.h"
#include "cli/profile/supervise.h"
#include "cli/profile/symbols.h"
#include "preload/profile/tally.h"

enum { MAX_REPORTED_SITES = 20, SIZE_CLASSES = 65 };

enum verdict { VERDICT_CLEAR, VERDICT_NEGLIGIBLE, VERDICT_AFFECTED, VERDICT_UNKNOWN };

struct named_site {
    enum kind kind;
    const char *module; /* outside text */
    uint64_t offset;
    struct symbol symbol;
    struct amount in_window;
};

/* Points into the tally that it was made from. */
struct findings {
    char *const *argv;
    struct outcome outcome;
    const struct counts *counts;              /* with the total of copies filled in */
    struct amount size_classes[SIZE_CLASSES]; /* class n has the sizes of n bits */
    uint64_t bytes, bytes_in_window;          /* of all kinds */
    uint64_t unseen_bytes;                    /* that the kernel read and wrote past us */

    struct named_site sites[MAX_REPORTED_SITES]; /* most bytes first */
    size_t site_count;
    const struct module *programs[TALLY_MODULES]; /* that the preload reached, by path */
    size_t program_count;

    char *gap; /* why much may have gone uncounted, or NULL */
    enum verdict verdict;
};

static inline uint64_t size_class_min(size_t class)
{
    return class ? UINT64_C(1) << (class - 1) : 0;
}

static inline uint64_t size_class_max(size_t class)
{
    return class ? 2 * size_class_min(class) - 1 : 0;
}

/* Sums and sorts the tally in place. `obstacle` is a gap that was known beforehand, or NULL. */
struct findings *findings_make(struct tally *tally, char *const *argv, struct outcome outcome,
                               const char *obstacle);
void findings_free(struct findings *findings);

/* Has no sizes if no copy was seen. The caller frees it. */
struct histogram findings_histogram(const struct findings *findings);

#endif
