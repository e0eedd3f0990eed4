/* The copies and the fill as GNU indirect functions: the loader asks once, and calls then go
 * straight to a kernel. select.c chooses among those in kernels/list.h. */
#include "cpudetect/early.h"
#include "ifunc/kernels/kernels.h"

/* Not static, and `used`: link-time optimisation does not see that an ifunc needs its resolver.
 * `volatile`: or clang makes a table of the choice, which would need relocating first. */
#define RESOLVER(routine)                                                                          \
    __typeof__(&smartcopy_##routine) smartcopy_resolve_##routine(void);                            \
    EARLY __attribute__((used)) __typeof__(&smartcopy_##routine) smartcopy_resolve_##routine(void) \
    {                                                                                              \
        const volatile enum kernel kernel = smartcopy_kernel_to_bind();                            \
        return KERNEL_PART(kernel, routine);                                                       \
    }

RESOLVER(memmove)
RESOLVER(mempcpy)
RESOLVER(memset)

smartcopy_copy_fn smartcopy_memcpy __attribute__((ifunc("smartcopy_resolve_memmove")));
smartcopy_copy_fn smartcopy_memmove __attribute__((ifunc("smartcopy_resolve_memmove")));
smartcopy_copy_fn smartcopy_mempcpy __attribute__((ifunc("smartcopy_resolve_mempcpy")));
fill_fn smartcopy_memset __attribute__((ifunc("smartcopy_resolve_memset")));
