/* The public name of what the kernels call for `prefault_min`. */
#include "base/prefault.h"

#include <smartcopy.h>

void smartcopy_prefault(void *dst, size_t n)
{
    smartcopy_pages_prefault(dst, n);
}
