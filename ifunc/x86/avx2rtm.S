/* AVX2 for CPUs with transactional memory, where vzeroupper aborts the caller's transaction
 * (reported in glibc bug 27457). */
#define OWN(name) smartcopy_avx2rtm_##name
#define VEC 32
#define ENCODING VEX
#define SPARE_TRANSACTIONS
#include "ifunc/x86/body.inc"
