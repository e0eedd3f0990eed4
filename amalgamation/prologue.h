/* What configure would find out, for the amalgamation: SMARTCOPY_WITH_X is Automake's `if X`. */
#ifdef __cplusplus
#error "smartcopy.c is C: compile it with cc, or -x c. Its headers serve C++ too."
#endif

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#ifndef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64
#endif
#define SMARTCOPY_EMBEDDED_

#include <features.h>

#if defined __x86_64__ && !defined __ILP32__
#define SMARTCOPY_WITH_X86_64 1
#else
#define SMARTCOPY_WITH_X86_64 0
#endif

#ifdef __GLIBC__
#define SMARTCOPY_WITH_IFUNC 1
#else
#define SMARTCOPY_WITH_IFUNC 0
#endif

#ifdef SMARTCOPY_DROPIN
#define SMARTCOPY_WITH_DROPIN 1
#else
#define SMARTCOPY_WITH_DROPIN 0
#endif

/* clang-format off */
#ifdef __ASSEMBLER__
	.section .note.GNU-stack, "", %progbits
#else
#pragma GCC visibility push(hidden)
#pragma GCC diagnostic ignored "-Wunused-function" /* a private header's inline functions */
#endif
                                  /* clang-format on */
