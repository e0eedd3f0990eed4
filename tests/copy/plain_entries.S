/* The plain functions that stand in for libc's, under names that a test can call. */
#include "ifunc/x86/entry.inc"

	function plain_copy
	by_any_kernel memmove
	end plain_copy

	function plain_fill
	by_any_kernel memset
	end plain_fill
