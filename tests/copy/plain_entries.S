/* The plain functions that stand in for libc's, under names that a test can call. */
#include "ifunc/x86/entry.inc"

	function plain_copy
	mov %rdi, %rax
	copy_by_any_kernel
	end plain_copy

	function plain_fill
	mov %rdi, %rax
	fill_by_any_kernel
	end plain_fill
