/* Each public routine as a GNU indirect function: the loader asks once, and calls then go straight
 * to a kernel. */
#include "cpudetect/early.h"
#include "ifunc/x86/kernels.h"

/* Not static, and `used`: link-time optimisation does not see that an ifunc needs its resolver.
 * `volatile`: or clang makes a table of the choice, which would need relocating first. */
#define DEFINE_IFUNC(routine, ...)                                                                 \
    __typeof__(&smartcopy_##routine) smartcopy_resolve_##routine(void);                            \
    EARLY __attribute__((used)) __typeof__(&smartcopy_##routine) smartcopy_resolve_##routine(void) \
    {                                                                                              \
        const volatile enum kernel kernel = smartcopy_kernel_to_bind();                            \
        return KERNEL_PART(kernel, routine);                                                       \
    }                                                                                              \
    __typeof__(smartcopy_##routine) smartcopy_##routine                                            \
        __attribute__((ifunc("smartcopy_resolve_" #routine)));

EACH_PUBLIC_ROUTINE(DEFINE_IFUNC, )

smartcopy_copy_fn smartcopy_memcpy __attribute__((ifunc("smartcopy_resolve_memmove")));
