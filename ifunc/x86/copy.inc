/* memmove and mempcpy.
 *
 * Real copies are short and their sizes erratic, so mispredicted branches are most of their cost.
 * Sizes are therefore sorted into a few classes, each served by overlapping moves and no branch, and
 * the tests peel off the rarer classes first. ../route.c names these choices for C.
 *
 *   Bytes                    Method
 *   0 to 31                  below-32.inc
 *   32 to 64                 32 bytes from each end
 *   65 to 128                64 bytes from each end
 *   129 to 256               128 bytes from each end; in SSE2 code, the next row
 *   longer, below 2 KiB      the plain loop: forward, or backward if DST starts inside SRC
 *   longer, overlapping      the same
 *   longer, by the plan      `rep movsb`, streaming, prefetching, two lanes, or the plain loop, which
 *                            runs backward where a forward one would meet 4K aliasing
 *
 * asm.inc names the registers, vectors.inc has `load`, `store` and `ends`, and loops.inc the loops. */
#include "ifunc/x86/below-32.inc"

/* Serves the short sizes, or leaves for `long`. LIMIT is COPY_LIMIT, or 0 at a shut gate, where every
 * size but 0 seems long. With `named`, entry.inc can jump into it. */
.macro short_copy long, named=0
	cmp LIMIT, COUNT
	ja .L\@_over_64
#if ENCODING != EVEX			/* whose longer moves leave no room for it in this line */
	cmp $4, COUNT32
	jb .L\@_0_to_3
#endif
	cmp $32, COUNT32
	jb .L\@_below_32
.if \named
	shared OWN(copy_32_to_64)
.endif
#if VEC == 64
	vmovups (SRC), %ymm16
	vmovups -32(SRC,COUNT), %ymm17
	vmovups %ymm16, (DST)
	vmovups %ymm17, -32(DST,COUNT)
#else
	ends 32
#endif
	finish

	.p2align 6
.L\@_0_to_3:
	copy_0_to_3

	.p2align 6
.L\@_below_32:
#if ENCODING == EVEX
	cmp $4, COUNT32
	jb .L\@_0_to_3
#endif
#ifdef SHORT_IN_PAIRS
	copy_4_to_31 in_pairs=1
#else
	copy_4_to_31
#endif

	.p2align 6
.L\@_over_64:
.if \named
	shared OWN(copy_over_64)
.endif
	shl $LONGEST_SHORT / 128, LIMIT	/* from 64 to LONGEST_SHORT: once for 128, twice for 256 */
	cmp LIMIT, COUNT
	ja \long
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

#define AHEAD %r8 /* DST - SRC */
#define DISTANCE %r8 /* the same modulo 4096 */
#define DISTANCE32 %r8d
#define BEHIND %r9 /* SRC - DST */
#define BEHIND32 %r9d
#define DST_START %r8

	copying
	hidden_function OWN(memmove)
	mov DST, RESULT
	shared OWN(copy)
	read_gate GATE_COPY_LIMIT, COPY_LIMIT
	short_copy .Lcopy_long_or_shut, named=1

	.p2align 6
.Lcopy_long_or_shut:
	test LIMIT, LIMIT
	jz .Lcopy_shut
	lea smartcopy_active_plan(%rip), PLAN
	shared OWN(copy_long)
#ifdef NARROWER
	cmpl $VEC, PLAN_LOOP_WIDTH(PLAN)
	jb NARROWER(copy_long)
#endif
	mov DST, AHEAD
	sub SRC, AHEAD
	cmp COUNT, AHEAD
	jb .Lbackward			/* DST starts inside SRC */
	cmp $PLAN_MIN_THRESHOLD, COUNT
	jae .Lplanned
.Lforward:
	forward

	.p2align 6
.Lplanned:
	mov SRC, BEHIND
	sub DST, BEHIND
	cmp COUNT, BEHIND
	jb .Lforward			/* SRC starts inside DST */
	and $4095, DISTANCE32
	cmp PLAN_PREFAULT_MIN(PLAN), COUNT
	jae .Lprefault
.Lprefaulted:
	cmp PLAN_REP_MOVSB_MIN(PLAN), COUNT
	jae .Lperhaps_rep_movsb
.Lvectors:
	cmp PLAN_STREAM_MIN(PLAN), COUNT
	jae .Lstreaming
	cmp PLAN_PREFETCH_MIN(PLAN), COUNT
	jae .Lprefetching
	lea -1(DISTANCE), %r9d
	cmp $ALIASING_MAX, %r9d
	jb .Lbackward
	cmp PLAN_LANES_MIN(PLAN), COUNT
	jb .Lforward
	jmp .Ltwo_lanes

.Lbackward:				/* the mirror image of `forward` */
	test AHEAD, AHEAD
	jz .Lsame
	load VEC, -VEC, SUM(SRC, COUNT), LAST
	lea -1 - BLOCK(DST,COUNT), AT
	lea VEC(DST), EDGE_AT
	and $-VEC, AT
	and $-VEC, EDGE_AT
	sub DST, TO_SRC
	lea BLOCK(EDGE_AT), STOP
	cmp STOP, AT
	jb 2f
	.p2align 4
1:	load BLOCK, (BLOCK-VEC), SUM(AT, TO_SRC), FRONT, -VEC
	store BLOCK, (BLOCK-VEC), (AT), FRONT, -VEC
	add $-BLOCK, AT
	cmp STOP, AT
	jae 1b
2:	load BLOCK, (BLOCK-VEC), SUM(AT, TO_SRC), FRONT, -VEC
	load EDGE, 0, SUM(EDGE_AT, TO_SRC), BACK
	load VEC, 0, SUM(DST, TO_SRC), FIRST
	store VEC, -VEC, SUM(DST, COUNT), LAST
	store BLOCK, (BLOCK-VEC), (AT), FRONT, -VEC
	store EDGE, 0, (EDGE_AT), BACK
	store VEC, 0, (DST), FIRST
	finish
.Lsame:					/* as in glibc, which programs count on to dirty no page */
	ret

	.p2align 4
.Lperhaps_rep_movsb:
	cmp PLAN_REP_MOVSB_MAX(PLAN), COUNT
	ja .Lvectors
	dec BEHIND32
	cmp $FSRM_SLOW_MAX, BEHIND32
	jb .Lvectors
	cmp PLAN_SLOW_MIN(PLAN), DISTANCE
	jb .Lrep_movsb
	cmp PLAN_SLOW_MAX(PLAN), DISTANCE
	jbe .Lvectors
.Lrep_movsb:
	/* It is fastest when DST starts a cache line. The bytes before that are stored afterwards, so
	 * that it need not wait while a cold line arrives. */
	load 64, 0, (SRC), FRONT
	mov DST, DST_START
	lea (DST,COUNT), %rcx
	sub DST, TO_SRC
	add $63, DST
	and $-64, DST
	add DST, SRC
	sub DST, %rcx
	aligned_rep movsb
	store 64, 0, (DST_START), FRONT
	finish

.Lprefault:
	call smartcopy_kernel_prefault
	jmp .Lprefaulted

	.p2align 4
.Lprefetching:
	begin_bulk
	lea -PREFETCH_DISTANCE - BLOCK(DST_END), %rcx
	jmp 2f
	.p2align 4
1:	fetch_ahead BLOCK, PREFETCH_DISTANCE, SUM(DST, TO_SRC)
	fetch_ahead BLOCK, PREFETCH_DISTANCE, (DST)
	load BLOCK, 0, SUM(DST, TO_SRC), FRONT
	store BLOCK, 0, (DST), FRONT
	sub $-BLOCK, DST
2:	cmp %rcx, DST
	jl 1b
	end_bulk .Lforward

.Lstreaming:
	cmpl $2, PLAN_STREAM_LANES(PLAN)
	je .Lstreaming_in_two
	lanes 4, .Lforward, past_cache=1
.Lstreaming_in_two:
	lanes 2, .Lforward, past_cache=1
.Ltwo_lanes:
	lanes 2, .Lforward

.Lcopy_shut:
	dispatch copy
	end OWN(memmove)

	hidden_function OWN(mempcpy)
	lea (DST,COUNT), RESULT
	jmp OWN(copy)
	end OWN(mempcpy)

/* These two are laid out like memmove, so that a race between plans or kernels is fair. */
	hidden_function OWN(memmove_planned)
	mov DST, RESULT
	mov $COPY_LIMIT, LIMIT
	short_copy OWN(copy_long)
	end OWN(memmove_planned)

	hidden_function OWN(memmove_direct)
	mov DST, RESULT
	mov $COPY_LIMIT, LIMIT
	short_copy .Lcopy_by_own_plan
.Lcopy_by_own_plan:
	lea OWN(plan)(%rip), PLAN
	jmp OWN(copy_long)
	end OWN(memmove_direct)
