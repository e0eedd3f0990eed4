/* What the list says of each kernel. */
#include "ifunc/kernel.h"

#include "cpudetect/early.h"

#define KERNEL_ROW(id, name, width, needs, ...) [KERNEL_##id] = {#name, width, needs},
static const struct {
    char label[8];
    uint32_t width, needs;
} kernels[KERNEL_COUNT] = {[KERNEL_LIBC] = {"libc", 0, 0}, EACH_KERNEL(KERNEL_ROW, )};

const char *smartcopy_kernel_label(enum kernel kernel)
{
    return kernels[kernel].label;
}

uint32_t smartcopy_kernel_width(enum kernel kernel)
{
    return kernels[kernel].width;
}

EARLY bool smartcopy_kernel_runs_on(enum kernel kernel, const struct cpu *cpu)
{
    return (kernel == KERNEL_LIBC) == (cpu->vendor == VENDOR_NO_CPUID) &&
           CPU_HAS(cpu, kernels[kernel].needs);
}
