/* AVX2. Its masked stores are of whole words only, so its fills have none. */
#define OWN(name) smartcopy_avx2_##name
#define VEC 32
#define ENCODING VEX
#include "ifunc/x86/body.inc"
