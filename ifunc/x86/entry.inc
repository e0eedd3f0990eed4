/* The bodies of plain functions, for where there can be no ifunc: libc's names, and musl. Set %rax to
 * the result first. They work before relocation, and like glibc's they split no aligned 8-byte word.
 *
 * Each is the AVX2 kernel's way in, which goes on to another kernel when its gate is shut. That
 * saves most calls a taken branch. AVX-512 is tried first, since its short path is a better one. */
#define VEC 32
#define ENCODING VEX
#include "ifunc/x86/asm.inc"
#include "ifunc/x86/vectors.inc"

#include "ifunc/x86/short.inc"

.macro copy_by_any_kernel
	copying
	try_turn memmove_begin, 1
	short_memmove smartcopy_avx2_gate, smartcopy_avx2_memmove_long_or_shut, whole_words
.endm

.macro fill_by_any_kernel
	filling
	try_turn memset_begin, 1
	short_memset smartcopy_avx2_gate, smartcopy_avx2_memset_long_or_shut
.endm

/* The whole body of any public routine. */
.macro by_any_kernel routine
.ifc \routine,memmove
	mov %rdi, %rax
	copy_by_any_kernel
.exitm
.endif
.ifc \routine,mempcpy
	lea (%rdi,%rdx), %rax
	copy_by_any_kernel
.exitm
.endif
.ifc \routine,memset
	mov %rdi, %rax
	fill_by_any_kernel
.exitm
.endif
	dispatch \routine
.endm
