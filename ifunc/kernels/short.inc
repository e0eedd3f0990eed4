/* Copies with no loop. Each shape loads all before it stores any, so overlap is safe.
 *
 * Real sizes are short and erratic, and a mispredicted branch costs more than the copy. So a class
 * spans a factor of four where it can, and the tests peel off the rarest class first.
 *
 * The layout is why this is assembly. Measured on Zen 3 and 4: each further 64-byte line of code or
 * taken branch on the way adds 12-15% to a call, and the same shapes in C are that much slower. */

/* `size` <= n <= 2 * `size`: the first move and the last. */
.macro halves size, move, a, b
	\move (%rsi), \a
	\move -\size(%rsi,%rdx), \b
	\move \a, (%rdi)
	\move \b, -\size(%rdi,%rdx)
.endm

/* `size` <= n <= 4 * `size`: those two, and two that repeat them until n needs them further in. */
.macro quarters size, move, a, b, c, d
	lea -1(%rdx), %ecx
	and $2 * \size, %ecx
	shr %ecx
	\move (%rsi), \a
	\move -\size(%rsi,%rdx), \d
	mov %edx, %r8d
	sub %ecx, %r8d
	\move (%rsi,%rcx), \b
	\move -\size(%rsi,%r8), \c
	\move \a, (%rdi)
	\move \b, (%rdi,%rcx)
	\move \c, -\size(%rdi,%r8)
	\move \d, -\size(%rdi,%rdx)
.endm

/* `size` <= n <= 2 * `size`: that many bytes from each end, in whole vectors. */
.macro ends size
	load \size, 0, (%rsi), FRONT
	load \size, -\size, "(%rsi,%rdx)", BACK
	store \size, 0, (%rdi), FRONT
	store \size, -\size, "(%rdi,%rdx)", BACK
.endm

/* 4 <= n <= 16, with n - 4 in %rdx: words at 0, q, 2q and n - 4. With q = 3(n - 4) / 8 no gap
 * exceeds a word. */
.macro words
	lea (%rdx,%rdx,2), %ecx
	shr $3, %ecx
	mov (%rsi), %r8d
	mov (%rsi,%rcx), %r9d
	mov (%rsi,%rcx,2), %r10d
	mov (%rsi,%rdx), %esi
	mov %r9d, (%rdi,%rcx)
	mov %r10d, (%rdi,%rcx,2)
	mov %r8d, (%rdi)
	mov %esi, (%rdi,%rdx)
.endm

/* 1 <= n <= 3: the first byte, the middle one and the last. */
.macro bytes
	mov %edx, %ecx
	shr %ecx
	movzbl (%rsi), %r8d
	movzbl (%rsi,%rcx), %r9d
	movzbl -1(%rsi,%rdx), %esi
	mov %r8b, (%rdi)
	mov %r9b, (%rdi,%rcx)
	mov %sil, -1(%rdi,%rdx)
.endm

/* The way in for SSE2 and AVX2. Leaves for `long` when n is, or when `gate` is shut.
 * Up to 64 bytes the two are the same SSE2 code, which therefore needs no gate. */
.macro unmasked_short gate, long
	cmp $64, %rdx
	ja .L\@_over_64
	cmp $16, %edx
	ja .L\@_17_to_64
	sub $4, %edx
	jb .L\@_0_to_3
	words
	ret

	.p2align 6
.L\@_17_to_64:
	quarters 16, movups, %xmm0, %xmm1, %xmm2, %xmm3
	ret

	.p2align 6
.L\@_0_to_3:	/* No bytes are copied as three, in the red zone: that saves a branch. */
	lea -8(%rsp), %rcx
	add $4, %edx
	cmovz %rsp, %rsi
	cmovz %rcx, %rdi
	bytes
	ret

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

/* The way in for AVX-512, where one masked move serves 1 <= n <= VEC, all in one line of code.
 *
 * A masked move takes 40 to 500 ns when a byte that it leaves out lies in an absent page. So it
 * is used only where the whole vector lies in one page, and that page holds a byte to copy. */
.macro masked_short gate, long
	cmp $VEC, %rdx
	ja .L\@_over_vec
	bzhi %rdx, \gate + GATE_ONES(%rip), %rcx
	jz .L\@_empty_mask
	kmovq %rcx, %k1
	lea VEC - 1(%rsi), %ecx
	lea VEC - 1(%rdi), %r8d
	xor %esi, %ecx
	xor %edi, %r8d
	or %r8d, %ecx
	test $4096 >> 8, %ch
	jnz .L\@_near_page_end
	vmovdqu8 (%rsi), V0{%k1}{z}
	vmovdqu8 V0, (%rdi){%k1}
	ret

	.p2align 6
.L\@_near_page_end:	/* 1..VEC */
	lea -8(%rdx), %ecx
	cmp $8, %ecx
	ja .L\@_not_8_to_16
	halves 8, mov, %rcx, %rsi
	ret

	.p2align 5
.L\@_empty_mask:	/* So is the copy, or else the gate is shut. */
	test %edx, %edx
	jnz \long
	ret

	.p2align 6
.L\@_over_vec:
	cmp \gate + GATE_LONG_MIN(%rip), %rdx
	jae \long
	cmp $128, %edx
	ja .L\@_129_to_256
#if VEC == 64
	ends 64
#else
	quarters 32, MOVE, FRONT
#endif
	ret

	.p2align 6
.L\@_129_to_256:
	ends 128
	ret

	.p2align 6
.L\@_not_8_to_16:	/* still near the end of a page */
	cmp $16, %edx
	ja .L\@_17_to_vec
	cmp $4, %edx
	jb .L\@_1_to_3
	halves 4, mov, %ecx, %esi
	ret
.L\@_1_to_3:
	bytes
	ret
.L\@_17_to_vec:
	quarters 16, MOVE, %xmm16, %xmm17, %xmm18, %xmm19
	ret
.endm
