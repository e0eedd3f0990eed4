/* What every assembly file starts from.
 *
 * Throughout the kernels:  %rdi dst   %rsi src, or a fill's byte   %rdx n
 *                          %rax the result, set on entry   %rcx the plan, on the long path
 * They hold no pointer and call nothing outside the library, so they work at any stage of loading.
 */
#include "ifunc/layout.h"
#include "ifunc/list.h"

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

.macro try_gate kernel, routine, turn, now
.if \turn == \now
	cmpq $0, \kernel\()_gate + GATE_LONG_MIN(%rip)
	jne \kernel\()_\routine
.endif
.endm

#define TRY_GATE(id, name, width, needs, turn, routine, now) \
	try_gate smartcopy_##name, routine, turn, now;
#define COUNT_ONE(...) +1

/* Goes on in `routine` of the kernel whose turn it is, if its gate is open. */
.macro try_turn routine, now
	EACH_KERNEL(TRY_GATE, \routine, \now)
.endm

/* Goes on in the kernel whose gate is open. Before the constructor has run, none is. */
.macro dispatch routine
	.set .Lturn, 1
.rept 0 EACH_KERNEL(COUNT_ONE, )
	try_turn \routine, .Lturn
	.set .Lturn, .Lturn + 1
.endr
	jmp smartcopy_sse2_\routine
.endm
