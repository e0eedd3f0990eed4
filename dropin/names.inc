/* libc's copies and fills, for the drop-in and the memcpy preload alike. The file that includes
 * this defines two macros:
 *
 *   bind NAME           how the linker is to see that name
 *   step_aside ROUTINE  instructions that may leave for another memcpy, memmove, mempcpy or memset
 *
 * Resolvers, constructors and a static libc call these before any relocation has been made. So they
 * are no ifuncs, and branch on the gates, which start out shut. */
#include "ifunc/x86/entry.inc"

#include <sys/syscall.h>

/* Each has a body of its own, which saves a jump. The _FORTIFY_SOURCE forms are `checked`: they
 * have the room at dst in %rcx. */
.macro libc_function name, routine, checked
	function \name
	bind \name
.ifnb \checked
	cmp %rcx, %rdx
	ja smartcopy_overflow
.endif
	step_aside \routine
	by_any_kernel \routine
	end \name
.endm

.irp routine, memcpy, memmove, mempcpy, memset
	libc_function \routine, \routine
	libc_function __\routine\()_chk, \routine, checked
.endr
	libc_function __mempcpy, mempcpy

/* Ends as glibc does. musl has no __chk_fail, and a static glibc may not have linked it. */
	.weak __chk_fail
	hidden_function smartcopy_overflow
	sub $8, %rsp
	.cfi_adjust_cfa_offset 8
	mov __chk_fail@GOTPCREL(%rip), %rax
	test %rax, %rax
	jz .Lno_chk_fail
	call *%rax
.Lno_chk_fail:
	mov $SYS_write, %eax
	mov $2, %edi
	lea .Lmessage(%rip), %rsi
	mov $.Lmessage_end - .Lmessage, %edx
	syscall
	call abort@PLT
	end smartcopy_overflow

	.pushsection .rodata
.Lmessage:
	.ascii "*** buffer overflow detected ***: terminated\n"
.Lmessage_end:
	.popsection
