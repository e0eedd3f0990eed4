/* Every x86-64. */
#define OWN(name) smartcopy_sse2_##name
#define VEC 16
#define ENCODING SSE
#include "ifunc/x86/body.inc"
