/* The string instructions with nothing around them, as Linux runs them. For benchmarks. */
#include "ifunc/x86/asm.inc"

	hidden_function smartcopy_rep_movsb
	mov %rdi, %rax
	mov %rdx, %rcx
	aligned_rep movsb
	ret
	end smartcopy_rep_movsb

	hidden_function smartcopy_rep_stosb
	mov %esi, %eax
	mov %rdi, %rsi
	mov %rdx, %rcx
	aligned_rep stosb
	mov %rsi, %rax
	ret
	end smartcopy_rep_stosb
