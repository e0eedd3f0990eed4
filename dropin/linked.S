/* The drop-in: libc's names, hidden inside the program or shared library that links this object.
 *
 * They are not weak. A program that already has a memcpy then fails to link, where it would have
 * carried our note and run other code; and mold would prefer a static libc's to a weak one. */
#include "base/note.h"

/* Vendored and compiled for a sanitizer, it is left out. */
#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
#define SANITIZED
#elif defined __has_feature
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer) || \
    __has_feature(memory_sanitizer)
#define SANITIZED
#endif
#endif

#ifndef SANITIZED

.macro bind name
	.hidden \name
.endm

/* A sanitizer may be in the process all the same, as when its program loads our library. It cannot
 * see into a kernel, so the call goes where it would have gone without us. */
.macro step_aside routine
	cmpq $0, __interceptor_memcpy@GOTPCREL(%rip)
	jne smartcopy_sanitized_\routine
.endm

#include "dropin/names.inc"

/* An older static glibc's bcopy and bzero ask for these, which would bring its memmove and memset. */
.irp routine, memmove, memset
	.globl __libc_\routine
	.hidden __libc_\routine
	.set __libc_\routine, \routine
.endr

.irp routine, memcpy, memmove, memset
	.weak __interceptor_\routine
	hidden_function smartcopy_sanitized_\routine
	jmp *__interceptor_\routine@GOTPCREL(%rip)
	end smartcopy_sanitized_\routine
.endr

/* Only MemorySanitizer has a mempcpy. */
	hidden_function smartcopy_sanitized_mempcpy
	push %rdx
	.cfi_adjust_cfa_offset 8
	call smartcopy_sanitized_memmove
	pop %rdx
	.cfi_adjust_cfa_offset -8
	add %rdx, %rax
	ret
	end smartcopy_sanitized_mempcpy

/* The link flags ask for this name, and so take this object from its archive wherever they stand.
 * Nothing calls it. It is one that a sanitizer's runtime defines, and compilers link that first: we
 * then stay out, and do not hide the memcpy that clang's exports to the program's libraries. */
	.weak __interceptor_memcmp
	.hidden __interceptor_memcmp
__interceptor_memcmp:
	ud2

	NOTE(NOTE_DROPIN, smartcopy_overflow)

#else
#include "ifunc/x86/asm.inc"
#endif
