/* Shows each dlopen to seccomp.c, and then jumps to the next. That goes by its return address for
 * the caller's run path, $ORIGIN and namespace, and C cannot promise a jump. */
#include "ifunc/x86/asm.inc"

	.text
	function dlopen
	mov (%rsp), %rdx
.irp register, rdi, rsi, rsi	/* the third aligns the stack */
	push %\register
	.cfi_adjust_cfa_offset 8
.endr
	call smartcopy_before_dlopen
.irp register, rsi, rsi, rdi
	pop %\register
	.cfi_adjust_cfa_offset -8
.endr
	test %rax, %rax
	jz .Lno_next
	notrack jmp *%rax
.Lno_next:
	ret
	end dlopen
