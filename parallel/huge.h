/* Gives huge pages to fresh memory that is about to be overwritten, and leaves its mapping as it
 * was. Neither madvise can: see base/prefault.c. The pages are faulted into a mapping of our own,
 * and moved over by userfaultfd's UFFDIO_MOVE, of Linux 6.8. They hold zeros and fill only holes,
 * so no byte changes. Whatever fails leaves the range to small pages. */
#ifndef PARALLEL_HUGE_H
#define PARALLEL_HUGE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* It starts as zero. One thread plans, opens and closes it, and any other may take from it. */
struct huge_supply {
    char *start;
    size_t length; /* whole huge pages; 0 if the range is to have none */

    atomic_bool open, failed;
    char *nursery; /* while it is open: our own mapping, of a huge page for each thread */
    size_t nursery_length;
    int fd;
};

/* Decides, for these bytes. It reads files, so disable cancellation around it. */
void smartcopy_huge_plan(struct huge_supply *supply, char *dst, size_t n);

/* While it is open, the range is a mapping apart. Close it only when nobody is taking from it. */
void smartcopy_huge_open(struct huge_supply *supply, unsigned threads);
void smartcopy_huge_close(struct huge_supply *supply);

/* True if a huge page of the range starts at `page`, was absent, and is now there. Each thread has
 * its own `seat`, from 0. */
bool smartcopy_huge_take(struct huge_supply *supply, unsigned seat, char *page);

#endif
