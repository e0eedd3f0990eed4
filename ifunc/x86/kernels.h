/* What the assembly offers to C, and what it reads. */
#ifndef IFUNC_KERNELS_KERNELS_H
#define IFUNC_KERNELS_KERNELS_H

#include "ifunc/arch.h"

#pragma GCC visibility push(hidden)

/* The loader may bind a kernel before SMARTCOPY_TUNABLES can be read, and a preload has no binding
 * at all. So the size test that a kernel makes anyway reads its gate, and while that is shut (all
 * zero) the copy moves on to the kernel whose gate is open. */
struct gate {
    /* A cache line to itself, since every copy in every thread reads it. */
    _Alignas(64) size_t copy_limit; /* COPY_LIMIT; this one tells whether the gate is open */
    size_t fill_limit;              /* one more than SHORT_MAX */
};

extern struct plan smartcopy_active_plan;

/* Other threads may be copying meanwhile. */
void smartcopy_gate_open(enum kernel kernel);

smartcopy_copy_fn smartcopy_rep_movsb;
fill_fn smartcopy_rep_stosb;

/* Copies whole cache lines with non-temporal stores, and does not fence. */
typedef void stream_lines_fn(void *dst, const void *src, size_t n);

#define DECLARE_PUBLIC(routine, name) __typeof__(smartcopy_##routine) smartcopy_##name##_##routine;
#define DECLARE_INNER(routine, type, name) type smartcopy_##name##_##routine;
#define DECLARE_KERNEL(id, name, ...)                                                     \
    extern struct gate smartcopy_##name##_gate;                                           \
    extern struct plan smartcopy_##name##_plan; /* as if this process used that kernel */ \
    EACH_PUBLIC_ROUTINE(DECLARE_PUBLIC, name)                                             \
    EACH_INNER_ROUTINE(DECLARE_INNER, name)
EACH_KERNEL(DECLARE_KERNEL, )

/* The address of that part of an enum kernel: a routine, its gate or its plan. No table, since a
 * resolver cannot count on relocations. KERNEL_LIBC has no parts. */
/* NOLINTBEGIN(bugprone-macro-parentheses): one link of a chain of ?: */
#define PART_IF_CHOSEN(id, name, width, needs, turn, kernel, part) \
    (kernel) == KERNEL_##id ? &smartcopy_##name##_##part:
/* NOLINTEND(bugprone-macro-parentheses) */
#define KERNEL_PART(kernel, part) \
    (EACH_KERNEL(PART_IF_CHOSEN, kernel, part)(__builtin_trap(), &smartcopy_sse2_##part))

/* The kernel in use, or before the constructor has run, this CPU's default. For the resolvers. */
enum kernel smartcopy_kernel_to_bind(void);

#pragma GCC visibility pop

#endif
