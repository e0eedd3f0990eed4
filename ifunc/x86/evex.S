/* AVX-512's masks and registers at 256 bits, which leaves the clock alone. On Ice Lake, short
 * copies by four overlapping moves were measured at 0.65 of glibc, which uses pairs. */
#define OWN(name) smartcopy_evex_##name
#define VEC 32
#define ENCODING EVEX
#define SHORT_IN_PAIRS
#include "ifunc/x86/body.inc"
