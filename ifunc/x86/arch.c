/* The kernels' parts, for callers outside this folder. */
#include "ifunc/x86/kernels.h"

const struct plan *smartcopy_plan_active(void)
{
    return &smartcopy_active_plan;
}

const struct plan *smartcopy_kernel_plan(enum kernel kernel)
{
    return KERNEL_PART(kernel, plan);
}

smartcopy_copy_fn *smartcopy_kernel_copier(enum kernel kernel)
{
    return KERNEL_PART(kernel, memmove_direct);
}

planned_copy_fn *smartcopy_plan_copier(enum kernel kernel)
{
    return KERNEL_PART(kernel, memmove_planned);
}

planned_fill_fn *smartcopy_plan_filler(enum kernel kernel)
{
    return KERNEL_PART(kernel, memset_planned);
}

smartcopy_copy_fn *smartcopy_rep_copier(void)
{
    return smartcopy_rep_movsb;
}

fill_fn *smartcopy_rep_filler(void)
{
    return smartcopy_rep_stosb;
}
