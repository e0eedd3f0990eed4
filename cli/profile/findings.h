/* What a tally says, ready to be reported. */
#ifndef CLI_PROFILE_FINDINGS_H
#define CLI_PROFILE_FINDINGS_H

#include "cli/profile/supervise.h"
#include "cli/profile/symbols.h"
#include "cli/race/histogram.h"
#include "preload/profile/tally.h"

enum { MAX_REPORTED_SITES = 20, SIZE_CLASSES = 65 };

/* A later one outranks an earlier. */
enum verdict { VERDICT_CLEAR, VERDICT_NEGLIGIBLE, VERDICT_UNKNOWN, VERDICT_AFFECTED };

extern const char *const kind_names[KIND_COUNT];   /* "copy" */
extern const char *const kind_plurals[KIND_COUNT]; /* "copies" */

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
    const struct counts *counts;              /* with the totals of copies filled in */
    struct amount size_classes[SIZE_CLASSES]; /* class n has the sizes of n bits */
    uint64_t bytes_in_window;                 /* of all kinds */
    uint64_t unseen_bytes;                    /* that Linux read and wrote past us */
    uint64_t min_copy, max_copy; /* the slow sizes of all glibcs seen; 0 if none has any */

    struct named_site sites[MAX_REPORTED_SITES]; /* most bytes first */
    size_t site_count;
    const struct module *programs[TALLY_MODULES]; /* that the preload reached, by path */
    size_t program_count;
    const char *unseen_programs[TALLY_LAUNCHES]; /* outside text; sorted, and each once */
    size_t unseen_count;
    const char *bypass; /* the path of a library that hides copies, or NULL; outside text */

    char *gaps; /* why much may have gone uncounted or unjudged, in words; or NULL */
    enum verdict kind_verdicts[KIND_COUNT], verdict;

    uint64_t fresh_bytes;         /* by all writers */
    const char *against_prefault; /* why it would not pay, or NULL if it would */
};

/* Whether `part` of `whole` bytes is enough to matter. Less than 1 MiB takes a third of a
 * millisecond even in the window, and chance alone puts 31 of 4096 distances, 0.76%, there. */
static inline bool is_notable(uint64_t part, uint64_t whole)
{
    return part >= MIB && part >= whole / 100;
}

/* What it takes to fault that much in page by page. Measured on a Zen 3 in a virtual machine. */
static inline double fault_seconds(uint64_t bytes)
{
    return (double)bytes / 1.4e9;
}

static inline uint64_t size_class_min(size_t class)
{
    return class ? UINT64_C(1) << (class - 1) : 0;
}

static inline uint64_t size_class_max(size_t class)
{
    return class ? 2 * size_class_min(class) - 1 : 0;
}

/* Sums and sorts the tally in place. `known_gap` is one that was found beforehand, or NULL. */
struct findings *findings_make(struct tally *tally, char *const *argv, struct outcome outcome,
                               const char *known_gap);
void findings_free(struct findings *findings);

/* Has no sizes if no copy was seen. The caller frees it. */
struct histogram findings_histogram(const struct findings *findings);

#endif
