/* What every assembly file starts from. The kernels hold no pointer and call nothing outside the
 * library, so they work at any stage of loading. */
#include "ifunc/layout.h"
#include "ifunc/list.h"

#include <cet.h>

/* The arguments, and what else stays in one register throughout. */
#define DST %rdi
#define SRC %rsi
#define PATTERN %esi /* a fill's byte */
#define COUNT %rdx
#define COUNT32 %edx
#define RESULT %rax /* set on entry */
#define PLAN %rcx   /* from where a call is known to be long, until a method is chosen */
#define LIMIT %r8   /* what the gate held on entry, while a call is sorted by size */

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

/* Write every `rep` with this. On Ice Lake, one whose two bytes lie in different 64-byte lines
 * takes 20 ns longer. */
.macro aligned_rep instruction
	.balign 2
	rep \instruction
.endm

.macro try_gate kernel, label, turn, now
.if \turn == \now
	cmpq $0, \kernel\()_gate + GATE_COPY_LIMIT(%rip)
	jne \kernel\()_\label
.endif
.endm

#define TRY_GATE(id, name, width, needs, turn, label) try_gate smartcopy_##name, label, turn, .Lturn;
#define COUNT_ONE(...) +1

/* Goes on at `label` in the kernel whose gate is open. Before the constructor has run, none is. */
.macro dispatch label
	.set .Lturn, 1
.rept 0 EACH_KERNEL(COUNT_ONE, )
	EACH_KERNEL(TRY_GATE, \label)
	.set .Lturn, .Lturn + 1
.endr
	jmp smartcopy_sse2_\label
.endm
