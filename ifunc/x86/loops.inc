/* The loops that copies and fills share, for more than LONGEST_SHORT bytes.
 *
 *   Loop                For                         Each turn
 *   forward             any size; ends the others   a block of aligned stores
 *   lanes               buffers that are not warm   a block in each of two parts of the buffer
 *   lanes, past_cache   buffers beyond the cache    the same in two or four, with streaming stores */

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

#define TO_SRC %rsi  /* in SRC's place: SRC - DST, so that one pointer serves both buffers */
#define DST_END %rdx /* in COUNT's place */
#define AT %rcx      /* the block being stored */
#define EDGE_AT %r8  /* the last EDGE bytes that can be stored aligned */
#define STOP %r9
#define LANE_LENGTH %r8

/* What the aligned blocks miss at both ends is stored with the last block, and loaded before any
 * store can reach it, which is safe if DST lies below SRC. The far end is loaded no sooner than
 * that: a call before this one may still be writing it, and waiting for that costs up to 25% on
 * Zen 3. Only the outermost two stores are unaligned: on Zen each of those takes the time of two. */
.macro forward
	load VEC, 0, (SRC), FIRST
	lea VEC(DST), AT
	lea -1 - EDGE(DST,COUNT), EDGE_AT
	and $-VEC, AT
	and $-VEC, EDGE_AT
	sub DST, TO_SRC
	add DST, DST_END
	lea -BLOCK(EDGE_AT), STOP
	cmp STOP, AT
	jae 2f
	.p2align 4
1:	load BLOCK, 0, SUM(AT, TO_SRC), FRONT
	store BLOCK, 0, (AT), FRONT
	sub $-BLOCK, AT
	cmp STOP, AT
	jb 1b
2:	load BLOCK, 0, SUM(AT, TO_SRC), FRONT
	load EDGE, 0, SUM(EDGE_AT, TO_SRC), BACK
	load VEC, -VEC, SUM(TO_SRC, DST_END), LAST
	store VEC, 0, (DST), FIRST
	store BLOCK, 0, (AT), FRONT
	store VEC, -VEC, (DST_END), LAST
	store EDGE, 0, (EDGE_AT), BACK
	finish
.endm

/* The bulk loops are for buffers that do not overlap. They stop before they would prefetch past the
 * end, where another thread may own the lines. That leaves `forward` more than the BLOCK + VEC that
 * it needs.
 *
 * This serves the bytes before the first whole cache line, and moves DST up to that line. */
.macro begin_bulk
	load 64, 0, (SRC), FRONT
	store 64, 0, (DST), FRONT
	add DST, DST_END
	sub DST, TO_SRC
	add $64, DST
	and $-64, DST
.endm

.macro end_bulk forward
	add DST, SRC
	sub DST, COUNT
	jmp \forward
.endm

/* `number` is 2 or 4. */
.macro lanes number, forward, past_cache=0
	begin_bulk
	lea -STREAM_PREFETCH_DISTANCE(DST_END), LANE_LENGTH
	sub DST, LANE_LENGTH
	shr $\number / 2, LANE_LENGTH
	and $-BLOCK, LANE_LENGTH	/* the longest that fits */
	lea -LANE_SKEW(LANE_LENGTH), %ecx
	and $4095, %ecx			/* what it has too much */
	cmp %rcx, LANE_LENGTH
	jbe 1f				/* too short to skew */
	sub %rcx, LANE_LENGTH
1:	lea (DST,LANE_LENGTH), STOP
	.p2align 4
2:	mov DST, AT
.rept \number
.if \past_cache
	fetch_ahead BLOCK, STREAM_PREFETCH_DISTANCE, SUM(AT, TO_SRC)
	load BLOCK, 0, SUM(AT, TO_SRC), FRONT
	store BLOCK, 0, (AT), FRONT, VEC, MOVE_PAST_CACHE
.else
	load BLOCK, 0, SUM(AT, TO_SRC), FRONT
	store BLOCK, 0, (AT), FRONT
.endif
	add LANE_LENGTH, AT
.endr
	sub $-BLOCK, DST
	cmp STOP, DST
	jb 2b
.if \past_cache
	sfence
.endif
	lea BLOCK(AT), DST		/* the end of the last lane */
	sub LANE_LENGTH, DST
	end_bulk \forward
.endm
