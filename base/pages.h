/* Mappings of our own: private, anonymous and zero when new. All are thread-safe. */
#ifndef BASE_PAGES_H
#define BASE_PAGES_H

#include "base/bytes.h"

#include <stdbool.h>

size_t smartcopy_page_size(void);

/* Each `length` is whole pages. Failure is NULL with ENOMEM, and changes nothing. A mapping starts
 * on a huge page if it holds one, and asks Linux for huge pages. */
void *smartcopy_pages_map(size_t length);
void *smartcopy_pages_remap(void *start, size_t length, size_t new_length); /* it may move */

/* The two halves of smartcopy_pages_map. The second takes a whole mapping, and returns `start`. */
void *smartcopy_pages_map_unadvised(size_t length);
void *smartcopy_pages_advise_huge(void *start, size_t length);

/* The rest leave errno as it was. */

/* Keeps huge pages out of a whole mapping, even where Linux gives them unasked. */
void smartcopy_pages_advise_small(void *start, size_t length);

/* Frees the pages, which then read as zero. False if Linux refuses, as it does for locked ones. */
bool smartcopy_pages_drop(void *start, size_t length);

void smartcopy_pages_unmap(void *start, size_t length);

#endif
