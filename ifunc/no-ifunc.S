/* The copies and the fill where there is no ifunc: each call finds the open gate. */
#include "ifunc/kernels/entry.inc"

#ifdef SMARTCOPY_EMBEDDED_
	.hidden smartcopy_memcpy, smartcopy_memmove, smartcopy_mempcpy, smartcopy_memset
#endif

	function smartcopy_memmove
	mov %rdi, %rax
.Lcopy:
	copy_by_any_kernel
	end smartcopy_memmove

	.globl smartcopy_memcpy
	.set smartcopy_memcpy, smartcopy_memmove

	function smartcopy_mempcpy
	lea (%rdi,%rdx), %rax
	jmp .Lcopy
	end smartcopy_mempcpy

	function smartcopy_memset
	mov %rdi, %rax
	fill_by_any_kernel
	end smartcopy_memset
