/* Every x86-64. */
#define KERNEL smartcopy_sse2
#define VEC 16
#define ENCODING SSE
#include "ifunc/x86/body.inc"
