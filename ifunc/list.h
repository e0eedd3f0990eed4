/* The one list of kernels, and the one of their routines, for C and for the assembler. */
#ifndef IFUNC_KERNELS_LIST_H
#define IFUNC_KERNELS_LIST_H

/* Calls X(ID, name, width, needs, turn, ...) for each kernel. Its code is in x86/name.S.
 *
 *   width  the bytes in its vectors
 *   needs  the CPU features that it cannot run without
 *   turn   when `dispatch` tries its gate, the commonest first; 0 for SSE2 code, which has none
 */
/* clang-format off */
#define EACH_KERNEL(X, ...)                                     \
    X(SSE2,    sse2,    16, 0,                  0, __VA_ARGS__) \
    X(ERMS,    erms,    16, CPU_ERMS,           0, __VA_ARGS__) \
    X(AVX2,    avx2,    32, CPU_AVX2,           2, __VA_ARGS__) \
    X(EVEX,    evex,    32, NEEDS_EVEX,         3, __VA_ARGS__) \
    X(AVX512,  avx512,  64, NEEDS_EVEX,         1, __VA_ARGS__) \
    X(AVX2RTM, avx2rtm, 32, CPU_AVX2 | CPU_RTM, 4, __VA_ARGS__)

/* Calls X(routine, ...) for each public function smartcopy_routine that every kernel has a version
 * of, named smartcopy_name_routine. A row declares those versions, and defines the public function:
 * as an ifunc, or where there is none, as a jump through the gates. */
#define EACH_PUBLIC_ROUTINE(X, ...) \
    X(memmove, __VA_ARGS__)         \
    X(mempcpy, __VA_ARGS__)         \
    X(memset,  __VA_ARGS__)         \
    X(gather,  __VA_ARGS__)

/* Calls X(routine, type, ...) for a kernel's other functions, which pass no gate. */
#define EACH_INNER_ROUTINE(X, ...)                                                           \
    X(memmove_direct,  smartcopy_copy_fn, __VA_ARGS__) /* by the kernel's own plan */        \
    X(memmove_planned, planned_copy_fn,   __VA_ARGS__) /* by the plan in a 4th argument */   \
    X(memset_planned,  planned_fill_fn,   __VA_ARGS__)                                       \
    X(stream_lines,    stream_lines_fn,   __VA_ARGS__)
/* clang-format on */

#define NEEDS_EVEX (CPU_AVX2 | CPU_BMI2 | CPU_AVX512F | CPU_AVX512VL | CPU_AVX512BW)

#endif
