/* SSE2's code, under a plan that leans on `rep movsb`. */
#define NAME(part) smartcopy_erms_##part
#define VEC 16
#define ENCODING SSE
#include "ifunc/kernels/body.inc"
