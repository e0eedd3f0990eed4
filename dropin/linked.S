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
    __has_feature(memory_sanitizer) || __has_feature(hwaddress_sanitizer) || \
    __has_feature(type_sanitizer) || __has_feature(numerical_stability_sanitizer)
#define SANITIZED
#endif
#endif

#ifndef SANITIZED

.macro bind name
	.hidden \name
.endm

/* A sanitizer may be in the process all the same, as when its program loads our library. The call
 * then goes where it would have gone without us: see checker.h. */
.macro step_aside routine
.ifc \routine,mempcpy
	cmpq $0, smartcopy_checker_memmove(%rip)
.else
	cmpq $0, smartcopy_checker_\routine(%rip)
.endif
	jne smartcopy_checked_\routine
.endm

#include "dropin/names.inc"

/* An older static glibc's bcopy and bzero ask for these, which would bring its memmove and memset. */
.irp routine, memmove, memset
	.globl __libc_\routine
	.hidden __libc_\routine
	.set __libc_\routine, \routine
.endr

.irp routine, memcpy, memmove, memset
	hidden_function smartcopy_checked_\routine
	jmp *smartcopy_checker_\routine(%rip)
	end smartcopy_checked_\routine
.endr

/* Only MemorySanitizer has a mempcpy. */
	hidden_function smartcopy_checked_mempcpy
	push %rdx
	.cfi_adjust_cfa_offset 8
	call smartcopy_checked_memmove
	pop %rdx
	.cfi_adjust_cfa_offset -8
	add %rdx, %rax
	ret
	end smartcopy_checked_mempcpy

/* Ahead of any constructor that a program may declare. */
	.pushsection .init_array.00100, "aw", @init_array
	.p2align 3
	.quad smartcopy_checker_find
	.popsection

/* A sanitizer's runtime that is part of the program exports a memcpy to the program's libraries,
 * and ours would hide it. So the two are never linked into one file. Nothing calls this. */
	.pushsection .text.smartcopy_dropin_would_blind_this_sanitizer, "ax", @progbits
	hidden_function smartcopy_dropin_would_blind_this_sanitizer
	ud2

/* If we are forced in beside one, the link fails on one of these. ASan, MSan and TSan define them,
 * older releases the first and newer the second. The heap profiler does not. They stand at the
 * function's own address, so that the linker's message names it. */
.irp name, __interceptor___cxa_atexit, ___interceptor___cxa_atexit
	.globl \name
	.hidden \name
	.set \name, smartcopy_dropin_would_blind_this_sanitizer
.endr

/* The link flags ask for this name, and so take us from our archive wherever they stand. A runtime
 * defines it first, and we then stay out: forwarders.S answers for the names that it lacks. */
	.weak __interceptor_memmove
	.hidden __interceptor_memmove
__interceptor_memmove:
	ud2
	end smartcopy_dropin_would_blind_this_sanitizer
	.popsection

	NOTE(NOTE_DROPIN, smartcopy_overflow)

#else
#include "ifunc/x86/asm.inc"
#endif
