/* SSE2's code, under a plan that leans on `rep movsb`. */
#define OWN(name) smartcopy_erms_##name
#define VEC 16
#define ENCODING SSE
#include "ifunc/x86/body.inc"
