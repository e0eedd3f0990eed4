/* AVX-512 at its full width. */
#define KERNEL smartcopy_avx512
#define VEC 64
#define ENCODING EVEX
#define NARROWER smartcopy_evex
#include "ifunc/x86/body.inc"
