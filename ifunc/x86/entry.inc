/* The bodies of plain functions, for where there can be no ifunc: libc's names, the amalgamation and
 * musl. They work before relocation.
 *
 * A copy of under 32 bytes is served on the spot. Any other call takes one branch more than through
 * an ifunc, into the kernel whose gate is open. */
#include "ifunc/x86/asm.inc"
#include "ifunc/x86/below-32.inc"

/* The whole body of any public routine. */
.macro by_any_kernel routine
.ifc \routine,memcpy
	by_any_kernel memmove
.exitm
.endif
.ifc \routine,memmove
	mov DST, RESULT
	copy_by_any_kernel
.exitm
.endif
.ifc \routine,mempcpy
	lea (DST,COUNT), RESULT
	copy_by_any_kernel
.exitm
.endif
.ifc \routine,memset
	mov DST, RESULT
	dispatch fill
.exitm
.endif
	dispatch \routine
.endm

.macro copy_by_any_kernel
	cmp $COPY_LIMIT, COUNT
	ja .L\@_over_64
	cmp $4, COUNT32
	jb .L\@_0_to_3
	cmp $32, COUNT32
	jb .L\@_4_to_31
	dispatch copy_32_to_64

	.p2align 6
.L\@_0_to_3:
	copy_0_to_3

	.p2align 6
.L\@_4_to_31:
	copy_4_to_31

	.p2align 6
.L\@_over_64:
	mov $COPY_LIMIT, LIMIT
	dispatch copy_over_64
.endm
