/* The drop-in's names that a sanitizer's runtime may lack, as plain calls of those that it has.
 *
 * This object stands first in the archive, so a sanitized program that uses such a name takes this
 * one and leaves linked.S out. Wherever linked.S is in, its names win over these weak ones. They
 * are not hidden, which would hide a runtime's own. */
#include "ifunc/x86/asm.inc"

	.weak __chk_fail

.macro forwarder name, routine, checked
	.weak \name
	.type \name, @function
\name:
	.cfi_startproc
	_CET_ENDBR
.ifnb \checked
	cmp %rcx, %rdx
	jbe 1f
	jmp *__chk_fail@GOTPCREL(%rip)
1:
.endif
.ifc \routine,mempcpy
	push %rdx
	.cfi_adjust_cfa_offset 8
	call memcpy@PLT
	pop %rdx
	.cfi_adjust_cfa_offset -8
	add %rdx, %rax
	ret
.else
	jmp \routine@PLT
.endif
	end \name
.endm

.irp routine, memcpy, memmove, mempcpy, memset
	forwarder __\routine\()_chk, \routine, checked
.endr
	forwarder mempcpy, mempcpy
	forwarder __mempcpy, mempcpy
