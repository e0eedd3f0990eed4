/* Kernels by name, whichever the loader has bound. */
#include "base/text.h"
#include "ifunc/kernels/kernels.h"

#include <string.h>

planned_copy_fn *smartcopy_plan_copier(enum kernel kernel)
{
    return KERNEL_PART(kernel, planned);
}

#define DEFINE_DIRECT(name, kernel)                                                   \
    static void *name(void *dst, const void *src, size_t n)                           \
    {                                                                                 \
        return KERNEL_PART(kernel, planned)(dst, src, n, smartcopy_plan_for(kernel)); \
    }

DEFINE_DIRECT(direct_sse2, KERNEL_SSE2)
DEFINE_DIRECT(direct_erms, KERNEL_ERMS)
DEFINE_DIRECT(direct_avx2, KERNEL_AVX2)
DEFINE_DIRECT(direct_evex, KERNEL_EVEX)
DEFINE_DIRECT(direct_avx512, KERNEL_AVX512)

const char *smartcopy_kernel_name(void)
{
    return smartcopy_kernel_label(smartcopy_active_plan.kernel);
}

const char *smartcopy_kernel_list(size_t index)
{
    for (enum kernel kernel = 0; kernel < KERNEL_COUNT; kernel++)
        if (smartcopy_kernel_runs_on(kernel, smartcopy_cpu_identify()) && index-- == 0)
            return smartcopy_kernel_label(kernel);
    return NULL;
}

smartcopy_copy_fn *smartcopy_kernel_find(const char *name)
{
    static smartcopy_copy_fn *const direct[KERNEL_COUNT] = {[KERNEL_SSE2] = direct_sse2,
                                                            [KERNEL_ERMS] = direct_erms,
                                                            [KERNEL_AVX2] = direct_avx2,
                                                            [KERNEL_EVEX] = direct_evex,
                                                            [KERNEL_AVX512] = direct_avx512};
    for (enum kernel kernel = 0; name && kernel < KERNEL_COUNT; kernel++)
        if (text_is((struct text){name, name + strlen(name)}, smartcopy_kernel_label(kernel)))
            return smartcopy_kernel_runs_on(kernel, smartcopy_cpu_identify()) ? direct[kernel]
                                                                              : NULL;
    return NULL;
}
