/* The public functions that are the same on every architecture. */
#include "base/prefault.h"
#include "base/text.h"
#include "ifunc/arch.h"
#include "ifunc/route.h"

#include <string.h>

void smartcopy_prefault(void *dst, size_t n)
{
    smartcopy_pages_prefault_all(dst, n);
}

const char *smartcopy_kernel_name(void)
{
    return smartcopy_kernel_label(smartcopy_plan_active()->kernel);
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
            return smartcopy_kernel_copier(kernel);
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
