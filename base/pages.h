/* Mappings of our own: private, anonymous and zero when new. Each `length` is whole pages. All are
 * thread-safe. */
#ifndef BASE_PAGES_H
#define BASE_PAGES_H

#include "base/bytes.h"

#include <stdbool.h>

/* NULL on failure, which changes nothing. A new mapping starts on a huge page if it holds one. */
void *smartcopy_pages_map(size_t length);
void *smartcopy_pages_remap(void *start, size_t length, size_t new_length); /* it may move */

/* The rest leave errno as it was. */

/* madvise. Give it a whole mapping: advice for a part splits it, and mremap takes only one. */
bool smartcopy_pages_advise(void *start, size_t length, int advice);
void smartcopy_pages_unmap(void *start, size_t length);

#endif
