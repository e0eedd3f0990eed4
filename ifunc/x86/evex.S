/* AVX-512's masks and registers at 256 bits, which leaves the clock alone. */
#define KERNEL smartcopy_evex
#define VEC 32
#define ENCODING EVEX
#include "ifunc/x86/body.inc"
