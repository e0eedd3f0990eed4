/* The seam, where there is no CPUID to ask and libc is the only kernel. */
#include "ifunc/arch.h"

const struct cpu *smartcopy_cpu_identify(void)
{
    static const struct cpu cpu = {.vendor = VENDOR_NO_CPUID};
    return &cpu;
}

void smartcopy_cpu_detect(struct cpu *cpu)
{
    *cpu = *smartcopy_cpu_identify();
}

void smartcopy_cpu_brand(char brand[CPU_BRAND_SIZE])
{
    brand[0] = '\0';
}

const struct plan *smartcopy_plan_active(void)
{
    static const struct plan plan = PLAIN_PLAN(KERNEL_LIBC, 0);
    return &plan;
}

const struct plan *smartcopy_kernel_plan(enum kernel kernel)
{
    (void)kernel;
    return smartcopy_plan_active();
}

smartcopy_copy_fn *smartcopy_kernel_copier(enum kernel kernel)
{
    (void)kernel;
    return smartcopy_memmove;
}

static void *copy_by_plan(void *dst, const void *src, size_t n, const struct plan *plan)
{
    (void)plan;
    return (smartcopy_memmove)(dst, src, n);
}

planned_copy_fn *smartcopy_plan_copier(enum kernel kernel)
{
    (void)kernel;
    return copy_by_plan;
}

static void *fill_by_plan(void *dst, int byte, size_t n, const struct plan *plan)
{
    (void)plan;
    return (smartcopy_memset)(dst, byte, n);
}

planned_fill_fn *smartcopy_plan_filler(enum kernel kernel)
{
    (void)kernel;
    return fill_by_plan;
}

smartcopy_copy_fn *smartcopy_rep_copier(void)
{
    return NULL;
}

fill_fn *smartcopy_rep_filler(void)
{
    return NULL;
}
