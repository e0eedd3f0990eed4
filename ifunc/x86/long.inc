/* Copies and fills of more than LONGEST_SHORT bytes, by the plan in %rcx. route.c mirrors the choices. */

/* What one turn of the plain loops moves. */
#if VEC == 16
#define BLOCK 64
#else
#define BLOCK 128
#endif

/* The most whole vectors that a plain loop may leave. */
#define EDGE (BLOCK-VEC)

/* From a probe on Skylake-SP. On Zen 3, 1 to 4 KiB measure alike. */
#define PREFETCH_DISTANCE 1024

/* Advancing through several lanes of a buffer at once keeps more of its lines on their way from
 * memory. Measured on Zen 3: two lanes copy cold memory 20% faster than one, and four stream 17%
 * faster, but four times slower if they share a page offset. So a lane's length is LANE_SKEW past a
 * whole number of pages. */
#define LANE_SKEW 1024
#define STREAM_PREFETCH_DISTANCE 512

/* The plain loops store aligned blocks. What those miss at both ends is stored with the last block,
 * and loaded before any store can reach it, which is safe if dst lies on the side that the loop
 * leaves. The far end is loaded no sooner than that: a call before this one may still be writing
 * it, and waiting for that costs up to 25% on Zen 3.
 * Only the outermost two stores are unaligned: on Zen each of those takes the time of two. */
.macro forward
	load VEC, 0, (%rsi), FIRST
	lea VEC(%rdi), %rcx
	lea -1 - EDGE(%rdi,%rdx), %r8
	and $-VEC, %rcx
	and $-VEC, %r8
	sub %rdi, %rsi
	add %rdi, %rdx
	lea -BLOCK(%r8), %r9
	cmp %r9, %rcx
	jae .L\@_last_block
	.p2align 4
.L\@_block:
	load BLOCK, 0, "(%rcx,%rsi)", FRONT
	store BLOCK, 0, (%rcx), FRONT
	sub $-BLOCK, %rcx
	cmp %r9, %rcx
	jb .L\@_block
.L\@_last_block:
	load BLOCK, 0, "(%rcx,%rsi)", FRONT
	load EDGE, 0, "(%r8,%rsi)", BACK
	load VEC, -VEC, "(%rsi,%rdx)", LAST
	store VEC, 0, (%rdi), FIRST
	store BLOCK, 0, (%rcx), FRONT
	store VEC, -VEC, (%rdx), LAST
	store EDGE, 0, (%r8), BACK
	finish
.endm

.macro backward
	load VEC, -VEC, "(%rsi,%rdx)", LAST
	lea -1 - BLOCK(%rdi,%rdx), %rcx
	lea VEC(%rdi), %r8
	and $-VEC, %rcx
	and $-VEC, %r8
	sub %rdi, %rsi
	lea BLOCK(%r8), %r9
	cmp %r9, %rcx
	jb .L\@_last_block
	.p2align 4
.L\@_block:
	load BLOCK, (BLOCK-VEC), "(%rcx,%rsi)", FRONT, -VEC
	store BLOCK, (BLOCK-VEC), (%rcx), FRONT, -VEC
	add $-BLOCK, %rcx
	cmp %r9, %rcx
	jae .L\@_block
.L\@_last_block:
	load BLOCK, (BLOCK-VEC), "(%rcx,%rsi)", FRONT, -VEC
	load EDGE, 0, "(%r8,%rsi)", BACK
	load VEC, 0, "(%rdi,%rsi)", FIRST
	store VEC, -VEC, "(%rdi,%rdx)", LAST
	store BLOCK, (BLOCK-VEC), (%rcx), FRONT, -VEC
	store EDGE, 0, (%r8), BACK
	store VEC, 0, (%rdi), FIRST
	finish
.endm

/* The bulk loops are for buffers that do not overlap. They stop before they would prefetch past the
 * end, where another thread may own the lines. That leaves the plain loop more than the BLOCK + VEC
 * that it needs.
 *
 * This copies up to the first whole cache line of dst, and leaves that line in %rdi, src - dst in
 * %rsi and the end of dst in %rdx. */
.macro begin_bulk
	load 64, 0, (%rsi), FRONT
	store 64, 0, (%rdi), FRONT
	add %rdi, %rdx
	sub %rdi, %rsi
	add $64, %rdi
	and $-64, %rdi
.endm

.macro end_bulk forward
	add %rdi, %rsi
	sub %rdi, %rdx
	jmp \forward
.endm

.macro prefetching forward
	begin_bulk
	lea -PREFETCH_DISTANCE - BLOCK(%rdx), %rcx
	jmp .L\@_test
	.p2align 4
.L\@_block:
	fetch_ahead BLOCK, PREFETCH_DISTANCE, "(%rdi,%rsi)"
	fetch_ahead BLOCK, PREFETCH_DISTANCE, (%rdi)
	load BLOCK, 0, "(%rdi,%rsi)", FRONT
	store BLOCK, 0, (%rdi), FRONT
	sub $-BLOCK, %rdi
.L\@_test:
	cmp %rcx, %rdi
	jl .L\@_block
	end_bulk \forward
.endm

/* `count` is 2 or 4. */
.macro lanes count, forward, past_cache=0
	begin_bulk
	lea -STREAM_PREFETCH_DISTANCE(%rdx), %r8
	sub %rdi, %r8
	shr $\count / 2, %r8
	and $-BLOCK, %r8		/* the longest lane that fits */
	lea -LANE_SKEW(%r8), %ecx
	and $4095, %ecx
	cmp %rcx, %r8
	jbe .L\@_skewed				/* too short to skew */
	sub %rcx, %r8
.L\@_skewed:
	lea (%rdi,%r8), %r9		/* the end of the first lane */
	.p2align 4
.L\@_block_in_each:
	mov %rdi, %rcx
.rept \count
.if \past_cache
	fetch_ahead BLOCK, STREAM_PREFETCH_DISTANCE, "(%rcx,%rsi)"
	load BLOCK, 0, "(%rcx,%rsi)", FRONT
	store BLOCK, 0, (%rcx), FRONT, VEC, MOVE_PAST_CACHE
.else
	load BLOCK, 0, "(%rcx,%rsi)", FRONT
	store BLOCK, 0, (%rcx), FRONT
.endif
	add %r8, %rcx
.endr
	sub $-BLOCK, %rdi
	cmp %r9, %rdi
	jb .L\@_block_in_each
.if \past_cache
	sfence
.endif
	lea BLOCK(%rcx), %rdi		/* the end of the last lane */
	sub %r8, %rdi
	end_bulk \forward
.endm

.macro streaming forward
	cmpl $2, PLAN_STREAM_LANES(%rcx)
	je .L\@_in_two
	lanes 4, \forward, 1
.L\@_in_two:
	lanes 2, \forward, 1
.endm

.macro long_memmove
	mov %rdi, %r8
	sub %rsi, %r8			/* dst - src */
	cmp %rdx, %r8
	jb .Lbackward			/* dst starts inside src */
	cmp $PLAN_MIN_THRESHOLD, %rdx
	jae .Lplanned
.Lforward:
	forward

	.p2align 6
.Lplanned:
	mov %rsi, %r9
	sub %rdi, %r9			/* src - dst */
	cmp %rdx, %r9
	jb .Lforward			/* src starts inside dst */
	and $4095, %r8d			/* the distance */
	cmp PLAN_PREFAULT_MIN(%rcx), %rdx
	jae .Lprefault
.Lprefaulted:
	cmp PLAN_REP_MOVSB_MIN(%rcx), %rdx
	jae .Lperhaps_rep_movsb
.Lvectors:
	cmp PLAN_STREAM_MIN(%rcx), %rdx
	jae .Lstreaming
	cmp PLAN_PREFETCH_MIN(%rcx), %rdx
	jae .Lprefetching
	lea -1(%r8), %r9d
	cmp $ALIASING_MAX, %r9d
	jb .Lbackward
	cmp PLAN_LANES_MIN(%rcx), %rdx
	jb .Lforward
	jmp .Ltwo_lanes
.Lbackward:
	test %r8, %r8
	jz .Lsame
	backward
.Lsame:					/* as in glibc, which programs count on to dirty no page */
	ret

	.p2align 4
.Lperhaps_rep_movsb:
	cmp PLAN_REP_MOVSB_MAX(%rcx), %rdx
	ja .Lvectors
	dec %r9d
	cmp $FSRM_SLOW_MAX, %r9d
	jb .Lvectors
	cmp PLAN_SLOW_MIN(%rcx), %r8
	jb .Lrep_movsb
	cmp PLAN_SLOW_MAX(%rcx), %r8
	jbe .Lvectors
.Lrep_movsb:
	/* It is fastest when dst starts a cache line. The bytes before that are stored afterwards, so
	 * that it need not wait while a cold line arrives. */
	load 64, 0, (%rsi), FRONT
	mov %rdi, %r8
	lea (%rdi,%rdx), %rcx
	sub %rdi, %rsi
	add $63, %rdi
	and $-64, %rdi
	add %rdi, %rsi
	sub %rdi, %rcx
	rep movsb
	store 64, 0, (%r8), FRONT
	finish

.Lprefault:
	call smartcopy_kernel_prefault
	jmp .Lprefaulted

	.p2align 4
.Lprefetching:
	prefetching .Lforward
.Lstreaming:
	streaming .Lforward
.Ltwo_lanes:
	lanes 2, .Lforward
.endm

.macro long_memset
	cmp $PLAN_MIN_THRESHOLD, %rdx
	jae .Lfill_planned
	broadcast
.Lfill_forward:
	forward

	.p2align 4
.Lfill_planned:
	cmp PLAN_PREFAULT_MIN(%rcx), %rdx
	jae .Lfill_prefault
.Lfill_prefaulted:
	cmp PLAN_FILL_STREAM_MIN(%rcx), %rdx
	jae .Lfill_streaming
	cmp PLAN_REP_STOSB_MIN(%rcx), %rdx
	jae .Lrep_stosb
	broadcast
	cmp PLAN_LANES_MIN(%rcx), %rdx
	jb .Lfill_forward
	lanes 2, .Lfill_forward
.Lfill_streaming:
	broadcast
	streaming .Lfill_forward

	.p2align 4
.Lrep_stosb:
	mov %rdx, %rcx
	xchg %rax, %rsi
	rep stosb
	mov %rsi, %rax
	ret

.Lfill_prefault:
	call smartcopy_kernel_prefault
	jmp .Lfill_prefaulted
.endm

/* dst starts a cache line, and n is a multiple of 64 above 0. Not fenced. */
.macro stream_lines
	add %rdi, %rdx
	sub %rdi, %rsi
.L\@_line:
	load 64, 0, "(%rdi,%rsi)", FRONT
	store 64, 0, (%rdi), FRONT, VEC, MOVE_PAST_CACHE
	add $64, %rdi
	cmp %rdx, %rdi
	jb .L\@_line
	finish
.endm
