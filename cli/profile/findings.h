/* What a tally says, ready to be reported. */
#ifndef CLI_PROFILE_FINDINGS_H
#define CLI_PROFILE_FINDINGS_H

#include "cli/profile/advice.h"
#include "cli/profile/supervise.h"
#include "cli/race/histogram.h"
#include "cli/report/report.h"

enum { SIZE_CLASSES = 65 };

/* Points into the tally that it was made from. */
struct findings {
    char *const *argv;
    struct outcome outcome;
    const struct tally *tally;                    /* its sites sorted, most bytes first */
    const struct counts *counts;                  /* with the total of copies filled in */
    struct amount size_classes[SIZE_CLASSES];     /* class n has the sizes of n bits */
    const struct module *programs[TALLY_MODULES]; /* that the profiler reached, by path */
    const char *unseen_programs[TALLY_MODULES];   /* that it did not; outside text, sorted */
    size_t program_count, unseen_count;
    const char *gap; /* why much may have gone uncounted, or NULL */
    struct machine machine;
    struct advice advice;
};

/* Sums and sorts the tally in place, and fills in what follows from it. */
void findings_add_up(struct findings *findings, struct tally *tally);

/* Has no sizes if no copy was seen. The caller frees it. */
struct histogram findings_histogram(const struct findings *findings);

/* The answer first, and then the detail. */
struct report *findings_report(const struct findings *findings);

#endif
