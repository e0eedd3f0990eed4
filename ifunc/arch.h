/* The one seam between architectures. The build takes x86/ or generic/, and each defines the public
 * copies and fills, the host's functions in cpudetect/cpu.h, smartcopy_plan_active and these. No
 * other code asks which was built: where there is no kernel of ours, the plan's kernel is
 * KERNEL_LIBC. */
#ifndef IFUNC_ARCH_H
#define IFUNC_ARCH_H

#include "ifunc/plan.h"

#include <smartcopy.h>

typedef void *fill_fn(void *dst, int byte, size_t n);
typedef void *planned_copy_fn(void *dst, const void *src, size_t n, const struct plan *plan);
typedef void *planned_fill_fn(void *dst, int byte, size_t n, const struct plan *plan);

/* The next four take any kernel that runs on this CPU, in use or not. */

/* The plan that this process would have with that kernel, and its memmove by that plan. */
const struct plan *smartcopy_kernel_plan(enum kernel kernel);
smartcopy_copy_fn *smartcopy_kernel_copier(enum kernel kernel);

/* Its memmove and memset by any plan, at no further cost. */
planned_copy_fn *smartcopy_plan_copier(enum kernel kernel);
planned_fill_fn *smartcopy_plan_filler(enum kernel kernel);

/* A bare `rep movsb` and `rep stosb` to race, or NULL where the CPU has no such instruction. */
smartcopy_copy_fn *smartcopy_rep_copier(void);
fill_fn *smartcopy_rep_filler(void);

#endif
