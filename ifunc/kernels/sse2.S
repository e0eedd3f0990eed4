/* Every x86-64. */
#define NAME(part) smartcopy_sse2_##part
#define VEC 16
#define ENCODING SSE
#include "ifunc/kernels/body.inc"
