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

/* A masked move takes 40 to 500 ns when a byte that it leaves out lies in an absent page. The two
 * shapes below see that none does. They use registers `a` and `b`, of `size` bytes each. */

.macro set_mask size
.if \size == 64
	kmovq %r8, %k1
.else
	kmovd %r8d, %k1
.endif
.endm

/* Jumps if `pointer` lies in the first `size` bytes of a page. */
.macro if_page_starts pointer, size, there
	test $4096 - \size, \pointer
	jz \there
.endm

.macro if_page_ends pointer, size, there
	lea \size(\pointer), %ecx
	if_page_starts %ecx, \size, \there
.endm

/* 0 <= n <= 2 * `size`: a move from each end, under one mask. Near the end of a page it leaves for
 * `near_end` with the mask in %r8, and may come back at `safe`.
 *
 * n = 0 comes with wild pointers, and too often for a branch. It reads `readable` and writes the
 * red zone instead. Those are apart from each other and from the return address, since a load
 * stalls on a recent masked store even if that stored nothing. */
.macro masked_ends size, a, b, readable, near_end, safe
.if \size == 64
	mov $-1, %rcx
.else
	mov $-1, %ecx
.endif
	bzhi %rdx, %rcx, %r8
	lea -128(%rsp), %rcx
	cmovz %rcx, %rdi
.if .Lcopying
	lea \readable(%rip), %rcx
	cmovz %rcx, %rsi
	if_page_ends %rsi, \size, \near_end
.endif
	if_page_ends %rdi, \size, \near_end
\safe:
	set_mask \size
	xor %ecx, %ecx
	sub $\size, %edx
	cmovb %ecx, %edx
.if .Lcopying
	vmovdqu8 (%rsi), \a{%k1}{z}
	vmovdqu8 (%rsi,%rdx), \b{%k1}{z}
.endif
	vmovdqu8 \a, (%rdi){%k1}
	vmovdqu8 \b, (%rdi,%rdx){%k1}
.endm

/* n < `size`, with its mask in %r8: one move, shifted down to end where the bytes do. A copy whose
 * other buffer starts a page has no safe place, and leaves for `unmasked`. */
.macro masked_shifted size, a, unmasked
.if .Lcopying
	if_page_starts %esi, \size, \unmasked
	if_page_starts %edi, \size, \unmasked
.endif
	mov %edx, %ecx
.if \size == 64
	ror %cl, %r8
.else
	ror %cl, %r8d
.endif
	set_mask \size
.if .Lcopying
	vmovdqu8 -\size(%rsi,%rdx), \a{%k1}{z}
.endif
	vmovdqu8 \a, -\size(%rdi,%rdx){%k1}
.endm
