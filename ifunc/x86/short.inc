/* Copies and fills with no loop: which shape serves which size. Each way in leaves for `long` when n
 * is, or when `gate` is shut.
 *
 * Real sizes are short and erratic, and a mispredicted branch costs more than the copy. So a class
 * spans a factor of four where it can, and the tests peel off the rarest class first.
 *
 * The layout is why this is assembly. Measured on Zen 3 and 4: each further 64-byte line of code or
 * taken branch on the way adds 12-15% to a call, and the same shapes in C are that much slower. */
#include "ifunc/x86/shapes.inc"

/* A copy of up to 64 bytes in SSE2 code, which needs no gate. */
.macro up_to_64 shape_4_to_16
	cmp $16, %edx
	ja .L\@_17_to_64
	sub $4, %edx
	jb .L\@_0_to_3
	\shape_4_to_16
	ret

	.p2align 6
.L\@_17_to_64:
	quarters 16, movups, %xmm0, %xmm1, %xmm2, %xmm3
	ret

	.p2align 6
.L\@_0_to_3:
	add $4, %edx
	bytes %r8b, %r9b
	ret
.endm

#if ENCODING != EVEX

.macro short_memmove gate, long, shape_4_to_16=dwords
	cmp $64, %rdx
	ja .L\@_over_64
	up_to_64 \shape_4_to_16

#if VEC == 32
	.p2align 6
	.skip 32, 0xcc			/* within reach of a two-byte jump from below */
.L\@_129_to_256:
	ends 128
	finish
#endif

	.p2align 6
.L\@_over_64:
	cmp \gate + GATE_LONG_MIN(%rip), %rdx
	jae \long
#if VEC == 32
	cmp $128, %edx
	ja .L\@_129_to_256
#endif
	ends 64
	finish
.endm

/* Up to 32 bytes a fill uses no vector, and needs no gate. */
.macro short_memset gate, long
	cmp $32, %rdx
	ja .L\@_over_32
	cmp $4, %edx
	jb .L\@_0_to_3
	movzbl %sil, %esi
	movabs $0x0101010101010101, %rcx
	imul %rcx, %rsi
	choose_width 8
	mov %esi, (%r8)
	mov %esi, -4(%r8,%rdx)
	quarters 8, mov, %rsi, %rsi, %rsi, %rsi
	ret

.L\@_0_to_3:
	test %edx, %edx
	bytes %sil, %sil
	ret

	.p2align 6
.L\@_over_32:
	cmp \gate + GATE_LONG_MIN(%rip), %rdx
	jae \long
	broadcast
	cmp $64, %edx
	ja .L\@_over_64
	ends 32
	finish

	.p2align 6
.L\@_over_64:
#if VEC == 32
	cmp $128, %edx
	ja .L\@_129_to_256
#endif
	ends 64
	finish

#if VEC == 32
	.p2align 6
.L\@_129_to_256:
	ends 128
	finish
#endif
.endm

#else

/* The shortest class is masked, with registers `a` and `b` of `size` bytes. */
.macro short_masked gate, long, size, a, b
	cmp \gate + GATE_LONG_MIN(%rip), %rdx
	jae \long
	broadcast
.if \size == 32
	cmp $64, %edx
	jae .L\@_64_to_256
.else
	cmp $128, %edx
	ja .L\@_129_to_256
.endif
	masked_ends \size, \a, \b, \gate, .L\@_near_end, .L\@_safe
	ret

	.p2align 6
.L\@_near_end:
	cmp $\size, %edx
	jae .L\@_safe			/* the mask leaves nothing out */
	masked_shifted \size, \a, .Lunmasked
	ret

.if \size == 32
	.p2align 6
.L\@_64_to_256:
	cmp $128, %edx
	ja .L\@_129_to_256
	ends 64
	ret
.endif

	.p2align 6
.L\@_129_to_256:
	ends 128
	ret
.endm

/* Measured on Zen 4: 64-byte moves are 2 to 4% slower on mixes of copies, where they meet a page's
 * end twice as often and touch more cache lines, and 10% faster on mixes of fills. */
.macro short_memmove gate, long
	short_masked \gate, \long, 32, %ymm16, %ymm17
.endm

.macro short_memset gate, long
	short_masked \gate, \long, VEC, V0, V0
.endm

#endif
