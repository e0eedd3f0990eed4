/* How a kernel calls smartcopy_pages_prefault(dst, n) and keeps its registers. It has no
 * vector in use yet. */
#include "base/note.h"
#include "ifunc/x86/asm.inc"

	NOTE(NOTE_PREFAULT_MIN, smartcopy_active_plan + PLAN_PREFAULT_MIN)

	hidden_function smartcopy_kernel_prefault
	push %rbp
	.cfi_def_cfa_offset 16
	.cfi_offset %rbp, -16
	mov %rsp, %rbp
	.cfi_def_cfa_register %rbp
	and $-16, %rsp
.irp register, %rax, %rcx, %rdx, %rsi, %rdi, %r8, %r9, %r10
	push \register
.endr
	mov %rdx, %rsi
	call smartcopy_pages_prefault
.irp register, %r10, %r9, %r8, %rdi, %rsi, %rdx, %rcx, %rax
	pop \register
.endr
	leave
	.cfi_def_cfa %rsp, 8
	ret
	end smartcopy_kernel_prefault
