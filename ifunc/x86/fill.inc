/* memset. As in copy.inc, sizes are sorted into a few classes that need no further branch.
 *
 *   Bytes                 Method
 *   below a vector        with EVEX or AVX-512, one masked store
 *   0 to 3                else three bytes
 *   4 to 32               else 4 bytes twice and 8 bytes four times, of which one kind goes to the
 *                         red zone
 *   to 64, 128, 256       32, 64 or 128 bytes at each end; SSE2 code stops at 128
 *   longer, below 2 KiB   the plain loop
 *   longer, by the plan   streaming, `rep stosb`, two lanes, or the plain loop
 *
 * A load of bytes that were just filled under a mask must wait for them, as it does with glibc. */

/* PATTERN, all over V0. */
.macro broadcast
#if ENCODING == EVEX
	vpbroadcastb PATTERN, V0
#elif ENCODING == VEX
	vmovd PATTERN, %xmm0
	vpbroadcastb %xmm0, V0
#else
	movd PATTERN, V0
	punpcklbw V0, V0
	punpcklwd V0, V0
	pshufd $0, V0, V0
#endif
.endm

/* Both forms of short_fill serve the short sizes, or leave for `long`. `read_limit` sets LIMIT: one
 * more than LONGEST_SHORT, or 0 at a shut gate. */
#if ENCODING == EVEX

#if VEC == 64
#define MASK %rcx
#define MASK_COUNT COUNT
#define MASK_SHIFT %rsi
#define SET_MASK kmovq MASK, %k1
#else
#define MASK %ecx
#define MASK_COUNT COUNT32
#define MASK_SHIFT %esi
#define SET_MASK kmovd MASK, %k1
#endif

.macro short_fill long, read_limit:vararg
	\read_limit
	cmp LIMIT, COUNT
	jae \long
	broadcast
	cmp $2 * VEC, COUNT32
	ja .L\@_over_two_vectors
	cmp $VEC, COUNT32
	jb .L\@_masked
	ends VEC
	ret

	/* A masked store takes 40 to 500 ns if a byte that it leaves out lies in an absent page. So a
	 * size of 0 stores nothing, and near the end of a page the store ends where the fill does. */
	.p2align 6
.L\@_masked:
	lea VEC(DST), %esi
	or $-1, MASK
	bzhi MASK_COUNT, MASK, MASK
	jz .L\@_done
	test $4096 - VEC, %esi
	jz .L\@_near_page_end
	SET_MASK
	vmovdqu8 V0, (DST){%k1}
.L\@_done:
	ret

	.p2align 6
.L\@_over_two_vectors:
#if VEC == 32
	cmp $128, COUNT32
	ja .L\@_129_to_256
	ends 64
	ret

	.p2align 6
.L\@_129_to_256:
#endif
	ends 128
	ret

	.p2align 6,,32
.L\@_near_page_end:
	mov COUNT32, %esi
	neg %esi
	shlx MASK_SHIFT, MASK, MASK
	SET_MASK
	vmovdqu8 V0, -VEC(DST,COUNT){%k1}
	ret
.endm

#else

#define WORD_PATTERN %rsi
#define NARROW_DST %r8 /* where the 4-byte stores go */
#define INNER %rcx     /* how far the inner stores lie from the ends */
#define INNER32 %ecx

.macro short_fill long, read_limit:vararg
	cmp $32, COUNT			/* up to here a fill uses no vector, and needs no gate */
	ja .L\@_over_32
	cmp $4, COUNT32
	jb .L\@_0_to_3
	movzbl %sil, PATTERN
	movabs $0x0101010101010101, %rcx
	imul %rcx, WORD_PATTERN
	lea -32(%rsp), SPARE
	mov DST, NARROW_DST
	cmp $8, COUNT32
	cmovb SPARE, DST
	cmovae SPARE, NARROW_DST
	mov PATTERN, (NARROW_DST)
	mov PATTERN, -4(NARROW_DST,COUNT)
	lea -1(COUNT), INNER32
	and $16, INNER32
	shr INNER32
	mov COUNT32, %r8d
	sub INNER32, %r8d
	mov WORD_PATTERN, (DST)
	mov WORD_PATTERN, (DST,INNER)
	mov WORD_PATTERN, -8(DST,%r8)
	mov WORD_PATTERN, -8(DST,COUNT)
	ret

.L\@_0_to_3:				/* the first byte, the middle one and the last */
	test COUNT32, COUNT32
	lea -8(%rsp), SPARE
	cmovz SPARE, DST
	mov COUNT32, MIDDLE32
	shr MIDDLE32
	mov %sil, (DST)
	mov %sil, (DST,MIDDLE)
	mov %sil, -1(DST,COUNT)
	ret

	.p2align 6
.L\@_over_32:
	\read_limit
	cmp LIMIT, COUNT
	jae \long
	broadcast
	cmp $64, COUNT32
	ja .L\@_over_64
	ends 32
	finish

	.p2align 6
.L\@_over_64:
#if VEC > 16
	cmp $128, COUNT32
	ja .L\@_129_to_256
#endif
	ends 64
	finish

#if VEC > 16
	.p2align 6
.L\@_129_to_256:
	ends 128
	finish
#endif
.endm

#endif

	filling
	hidden_function OWN(memset)
	mov DST, RESULT
	shared OWN(fill)
	short_fill .Lfill_long_or_shut, read_gate GATE_FILL_LIMIT, (LONGEST_SHORT+1)

	.p2align 6,,32
.Lfill_long_or_shut:
	test LIMIT, LIMIT
	jz .Lfill_shut
	lea smartcopy_active_plan(%rip), PLAN
	shared OWN(fill_long)
#ifdef NARROWER
	cmpl $VEC, PLAN_LOOP_WIDTH(PLAN)
	jb NARROWER(fill_long)
#endif
	cmp $PLAN_MIN_THRESHOLD, COUNT
	jae .Lfill_planned
	broadcast
.Lfill_forward:
	forward

	.p2align 4
.Lfill_planned:
	cmp PLAN_PREFAULT_MIN(PLAN), COUNT
	jae .Lfill_prefault
.Lfill_prefaulted:
	cmp PLAN_FILL_STREAM_MIN(PLAN), COUNT
	jae .Lfill_streaming
	cmp PLAN_REP_STOSB_MIN(PLAN), COUNT
	jae .Lrep_stosb
	broadcast
	cmp PLAN_LANES_MIN(PLAN), COUNT
	jb .Lfill_forward
	lanes 2, .Lfill_forward
.Lfill_streaming:
	broadcast
	lanes 4, .Lfill_forward, past_cache=1

	.p2align 4
.Lrep_stosb:
	mov COUNT, %rcx
	xchg RESULT, %rsi		/* it takes the byte in %al */
	aligned_rep stosb
	mov %rsi, RESULT
	ret

.Lfill_prefault:
	call smartcopy_kernel_prefault
	jmp .Lfill_prefaulted

.Lfill_shut:
	dispatch fill
	end OWN(memset)

	hidden_function OWN(memset_planned)
	mov DST, RESULT
	short_fill OWN(fill_long), mov $LONGEST_SHORT + 1, LIMIT
	end OWN(memset_planned)
