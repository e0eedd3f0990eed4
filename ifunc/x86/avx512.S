/* AVX-512 at its full width. */
#define OWN(name) smartcopy_avx512_##name
#define VEC 64
#define ENCODING EVEX
#define NARROWER(name) smartcopy_evex_##name
#include "ifunc/x86/body.inc"
