/* The three copies as GNU indirect functions: the loader asks once, and calls then go straight to
 * a kernel. select.c chooses; kernel.c lists the implementations. */
#include "cpudetect/early.h"
#include "ifunc/kernels/kernels.h"

/* Not static, and `used`: link-time optimisation does not see that an ifunc needs its resolver.
 * `volatile`: or clang makes a table of the choice, which would need relocating first. */
smartcopy_copy_fn *smartcopy_resolve_memmove(void), *smartcopy_resolve_mempcpy(void);

EARLY __attribute__((used)) smartcopy_copy_fn *smartcopy_resolve_memmove(void)
{
    const volatile enum kernel kernel = smartcopy_kernel_to_bind();
    return KERNEL_PART(kernel, memmove);
}

EARLY __attribute__((used)) smartcopy_copy_fn *smartcopy_resolve_mempcpy(void)
{
    const volatile enum kernel kernel = smartcopy_kernel_to_bind();
    return KERNEL_PART(kernel, mempcpy);
}

smartcopy_copy_fn smartcopy_memcpy __attribute__((ifunc("smartcopy_resolve_memmove")));
smartcopy_copy_fn smartcopy_memmove __attribute__((ifunc("smartcopy_resolve_memmove")));
smartcopy_copy_fn smartcopy_mempcpy __attribute__((ifunc("smartcopy_resolve_mempcpy")));
