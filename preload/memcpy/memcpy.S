/* libc's copies and fills, exported for LD_PRELOAD. They replace glibc's and no one else's: if a
 * library behind us has any of these names, as a sanitizer has, every call is passed on. */

/* The fourth argument of the _chk forms is kept too. */
.macro bind name
	cmpb $0, smartcopy_passes_on(%rip)
	jne smartcopy_pass_on_\name
.Lserve_\name:

	.pushsection .text.unlikely, "ax"
smartcopy_pass_on_\name:
	lea smartcopy_next_\name(%rip), %rax
	lea .Lserve_\name(%rip), %r11
	jmp smartcopy_pass_on
	.popsection
.endm

.macro step_aside routine
.endm

#include "dropin/names.inc"

/* Goes on to the `struct next` at %rax if that is to have the call, and else back to %r11. */
	hidden_function smartcopy_pass_on
.irp register, rdi, rsi, rdx, rcx, r11
	push %\register
	.cfi_adjust_cfa_offset 8
.endr
	mov %rax, %rdi
	call smartcopy_rival
.irp register, r11, rcx, rdx, rsi, rdi
	pop %\register
	.cfi_adjust_cfa_offset -8
.endr
	test %rax, %rax
	cmovz %r11, %rax
	notrack jmp *%rax
	end smartcopy_pass_on
