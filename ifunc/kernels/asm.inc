/* What every assembly file starts from.
 *
 * Throughout the kernels:  %rdi dst   %rsi src   %rdx n   %rax the result, set on entry
 *                          %rcx the plan, in a long copy
 * They call nothing and hold no pointer, so they work at any stage of loading. */
#include "ifunc/kernels/layout.h"
#include "ifunc/kernels/list.h"

#include <cet.h>

	.section .note.GNU-stack, "", @progbits
	.text

/* A name that other files of the library may jump to. */
.macro shared name
	.globl \name
	.hidden \name
\name:
.endm

.macro function name
	.p2align 6
	.globl \name
	.type \name, @function
\name:
	.cfi_startproc
	_CET_ENDBR
.endm

.macro hidden_function name
	.hidden \name
	function \name
.endm

.macro end name
	.cfi_endproc
	.size \name, . - \name
.endm

.macro try_gate gate, begin, turn, now
.if \turn == \now
	cmpq $0, \gate + GATE_LONG_MIN(%rip)
	jne \begin
.endif
.endm

#define TRY_GATE(id, name, width, needs, turn, now) \
	try_gate smartcopy_##name##_gate, smartcopy_##name##_begin, turn, now;
#define COUNT_ONE(...) +1

/* Goes on in the kernel whose gate is open. Before the constructor has run, none is. */
.macro dispatch
	.set .Lturn, 1
.rept 0 EACH_KERNEL(COUNT_ONE, )
	EACH_KERNEL(TRY_GATE, .Lturn)
	.set .Lturn, .Lturn + 1
.endr
	jmp smartcopy_sse2_begin
.endm

/* A public copy function for where there can be no ifunc. It returns the address `result`. */
.macro dispatching name, result
	function \name
	lea \result, %rax
	dispatch
	end \name
.endm
