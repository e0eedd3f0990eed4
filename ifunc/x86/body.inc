/* The one body of every kernel. The file that includes it defines:
 *
 *   KERNEL              what its symbols start with
 *   VEC                 the bytes in a vector: 16, 32 or 64
 *   ENCODING            SSE, VEX or EVEX
 *   NARROWER            optionally, whose loops to use when the plan's are narrower than VEC
 *   SPARE_TRANSACTIONS  optionally, to run no vzeroupper inside a transaction
 */
#include "ifunc/x86/asm.inc"
#include "ifunc/x86/vectors.inc"

#include "ifunc/x86/long.inc"
#include "ifunc/x86/short.inc"

/* SSE2 is where a call ends up when all other gates are shut. */
#if ENCODING == SSE
#define GATE(kernel) .Lopen_gate
#else
#define GATE(kernel) kernel\()_gate
#endif

#ifndef NARROWER
#define NARROWER
#endif

/* What the resolver binds, and the same by any plan. */
.macro routine kernel, name, narrower
	hidden_function \kernel\()_\name
	mov %rdi, %rax
	shared \kernel\()_\name\()_begin
	short_\name GATE(\kernel), .L\name\()_long_or_shut

	.p2align 6
	shared \kernel\()_\name\()_long_or_shut
.L\name\()_long_or_shut:		/* The gate may have opened since, so test n again. */
	mov GATE(\kernel) + GATE_LONG_MIN(%rip), %rcx
	dec %rcx			/* if shut, the largest n */
	cmp %rcx, %rdx
	jbe .L\name\()_shut
	lea smartcopy_active_plan(%rip), %rcx
	shared \kernel\()_\name\()_long
.ifnb \narrower
	cmpl $VEC, PLAN_LOOP_WIDTH(%rcx)
	jb \narrower\()_\name\()_long
.endif
	long_\name
.L\name\()_shut:
	dispatch \name\()_begin
	end \kernel\()_\name

	hidden_function \kernel\()_\name\()_planned
	mov %rdi, %rax
	short_\name .Lopen_gate, \kernel\()_\name\()_long
	end \kernel\()_\name\()_planned
.endm

.macro other_copies kernel
	hidden_function \kernel\()_mempcpy
	lea (%rdi,%rdx), %rax
	jmp \kernel\()_memmove_begin
	end \kernel\()_mempcpy

	/* Laid out like memmove, so that a race between kernels is fair. */
	hidden_function \kernel\()_memmove_direct
	mov %rdi, %rax
	short_memmove .Lopen_gate, .Lby_own_plan
.Lby_own_plan:
	lea \kernel\()_plan(%rip), %rcx
	jmp \kernel\()_memmove_long
	end \kernel\()_memmove_direct

#if ENCODING == EVEX
	hidden_function \kernel\()_unmasked
.Lunmasked:
	up_to_64 whole_words
	end \kernel\()_unmasked
#endif

	hidden_function \kernel\()_stream_lines
	stream_lines
	end \kernel\()_stream_lines
.endm

	copying
	routine KERNEL, memmove, NARROWER
	other_copies KERNEL

	filling
	routine KERNEL, memset, NARROWER

	.section .rodata
	.p2align 6
.Lopen_gate:
	.quad LONGEST_SHORT + 1
