/* The moves that cover a range of sizes with no branch. Each loads all before it stores any, so
 * overlap is safe. Where a size would take a move out of bounds, the move goes to the red zone. */

/* `size` <= n <= 4 * `size`: the first move, the last, and two that repeat them until n needs them
 * further in. A fill names one register four times. */
.macro quarters size, move, a, b, c, d
	lea -1(%rdx), %ecx
	and $2 * \size, %ecx
	shr %ecx
.if .Lcopying
	\move (%rsi), \a
	\move -\size(%rsi,%rdx), \d
.endif
	mov %edx, %r8d
	sub %ecx, %r8d
.if .Lcopying
	\move (%rsi,%rcx), \b
	\move -\size(%rsi,%r8), \c
.endif
	\move \a, (%rdi)
	\move \b, (%rdi,%rcx)
	\move \c, -\size(%rdi,%r8)
	\move \d, -\size(%rdi,%rdx)
.endm

.macro vector_quarters
.if .Lcopying
	quarters VEC, MOVE, FRONT
.else
	quarters VEC, MOVE, V0, V0, V0, V0
.endif
.endm

/* `size` <= n <= 2 * `size`: that many bytes from each end, in whole vectors. */
.macro ends size
	load \size, 0, (%rsi), FRONT
	load \size, -\size, "(%rsi,%rdx)", BACK
	store \size, 0, (%rdi), FRONT
	store \size, -\size, "(%rdi,%rdx)", BACK
.endm

/* 4 <= n <= 16, with n - 4 in %rdx: four bytes at 0, q, 2q and n - 4. With q = 3(n - 4) / 8
 * they leave no gap. */
.macro dwords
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

/* Leaves dst in %r8 if n is below 8, or else in %rdi, and points the other into the red zone. Moves
 * of four bytes through the one and of eight through the other then split no aligned 8-byte word. */
.macro choose_width eight
	lea -32(%rsp), %rcx
	mov %rdi, %r8
	cmp $\eight, %edx
	cmovb %rcx, %rdi
	cmovae %rcx, %r8
.endm

/* As `dwords`, but another thread never sees half of an aligned word. */
.macro whole_words
	mov (%rsi), %r9d
	mov (%rsi,%rdx), %r10d
	choose_width (8-4)
	cmovb %rsp, %rsi
	mov (%rsi), %rcx
	mov -4(%rsi,%rdx), %rsi
	mov %r9d, (%r8)
	mov %r10d, (%r8,%rdx)
	mov %rcx, (%rdi)
	mov %rsi, -4(%rdi,%rdx)
.endm

/* 0 <= n <= 3, with the zero flag set for 0: the first byte, the middle one and the last. */
.macro bytes first, middle
	lea -8(%rsp), %rcx
.if .Lcopying
	cmovz %rsp, %rsi
.endif
	cmovz %rcx, %rdi
	mov %edx, %ecx
	shr %ecx
.if .Lcopying
	movzbl (%rsi), %r8d
	movzbl (%rsi,%rcx), %r9d
	movzbl -1(%rsi,%rdx), %esi
.endif
	mov \first, (%rdi)
	mov \middle, (%rdi,%rcx)
	mov %sil, -1(%rdi,%rdx)
.endm

#if VEC == 64
#define MASK %rdx
#define SET_MASK kmovq
#else
#define MASK %edx
#define SET_MASK kmovd
#endif

/* 0 <= n <= VEC: one masked move, from a mask of all `ones`.
 *
 * It takes 40 to 500 ns when a byte that it leaves out lies in an absent page. So a vector that would
 * run into the next page is shifted down, to end where the bytes do, and for n = 0 it goes to the
 * stack. Branches for those would be mispredicted on 3% of calls and more. One copy in 1000 has its
 * other buffer at the start of a page, and so no safe place. It goes to `unmasked`, with n - VEC in
 * %r9. */
.macro masked ones, unmasked
	lea -VEC(%rdx), %r9
	bzhi %rdx, \ones, %rdx
	cmovz %rsp, %rdi
	lea VEC - 1(%rdi), %ecx
.if .Lcopying
	cmovz %rsp, %rsi
	lea VEC - 1(%rsi), %r8d
	xor %esi, %r8d
.endif
	xor %edi, %ecx
.if .Lcopying
	or %r8d, %ecx
.endif
	and $4096, %ecx
.if .Lcopying
	lea -64(%rcx), %r8		/* the bits of an address that must not all be 0 */
.endif
	cmovnz %r9, %rcx		/* 0, or n - VEC */
.if .Lcopying
	test %r8, %rsi
	jz \unmasked
	test %r8, %rdi
	jz \unmasked
.endif
	ror %cl, MASK
	SET_MASK MASK, %k1
.if .Lcopying
	vmovdqu8 (%rsi,%rcx), V0{%k1}{z}
.endif
	vmovdqu8 V0, (%rdi,%rcx){%k1}
.endm
