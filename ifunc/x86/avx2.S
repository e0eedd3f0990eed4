/* AVX2. It has masked moves too, but only of whole words, and Zen 3 stores those in microcode. */
#define KERNEL smartcopy_avx2
#define VEC 32
#define ENCODING VEX
#include "ifunc/x86/body.inc"
