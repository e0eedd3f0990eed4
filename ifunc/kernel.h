/* The list of implementations, and the choice among them. */
#ifndef IFUNC_KERNEL_H
#define IFUNC_KERNEL_H

#include "cpudetect/cpu.h"
#include "ifunc/list.h"

#define KERNEL_ID(id, ...) KERNEL_##id,
enum kernel {
    EACH_KERNEL(KERNEL_ID, ) KERNEL_LIBC, /* the only one off x86-64, and never there */
    KERNEL_COUNT
};

const char *smartcopy_kernel_label(enum kernel kernel);
uint32_t smartcopy_kernel_width(enum kernel kernel); /* of its vectors, in bytes */
bool smartcopy_kernel_runs_on(enum kernel kernel, const struct cpu *cpu);

/* The default for a CPU; *reason completes "chosen because ...". A resolver may call it. */
enum kernel smartcopy_kernel_select(const struct cpu *cpu, const char **reason);

#endif
