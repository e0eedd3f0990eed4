/* What a program may ask about the kernels: their names, their functions and their paths. */
#include "base/text.h"
#include "ifunc/kernels/kernels.h"
#include "ifunc/route.h"

#include <string.h>

planned_copy_fn *smartcopy_plan_copier(enum kernel kernel)
{
    return KERNEL_PART(kernel, memmove_planned);
}

planned_fill_fn *smartcopy_plan_filler(enum kernel kernel)
{
    return KERNEL_PART(kernel, memset_planned);
}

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
    for (enum kernel kernel = 0; name && kernel < KERNEL_COUNT; kernel++)
        if (text_is((struct text){name, name + strlen(name)}, smartcopy_kernel_label(kernel)) &&
            smartcopy_kernel_runs_on(kernel, smartcopy_cpu_identify()))
            return KERNEL_PART(kernel, memmove_direct);
    return NULL;
}

const char *smartcopy_explain(const void *dst, const void *src, size_t n, const char **reason)
{
    const struct route route =
        smartcopy_route(smartcopy_plan_active(), (uintptr_t)dst, (uintptr_t)src, n);
    if (reason)
        *reason = route.reason;
    return smartcopy_path_name(route.path);
}
