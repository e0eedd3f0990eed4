/* Vector registers and runs of moves, for one VEC and ENCODING. */

#define SSE 1
#define VEX 2
#define EVEX 3

#if VEC == 16
#define V(number) %xmm##number
#define LONGEST_SHORT SHORT_MAX_SSE2
#elif VEC == 32
#define V(number) %ymm##number
#define LONGEST_SHORT SHORT_MAX
#else
#define V(number) %zmm##number
#define LONGEST_SHORT SHORT_MAX
#endif

/* SSE code cannot reach registers 16 and up, so using those needs no vzeroupper. */
#if ENCODING == EVEX
#define EITHER(low, high) V(high)
#else
#define EITHER(low, high) V(low)
#endif
#define V0 EITHER(0, 16)
#define FRONT V0, EITHER(1, 17), EITHER(2, 18), EITHER(3, 19)
#define BACK EITHER(4, 20), EITHER(5, 21), EITHER(6, 22), EITHER(7, 23)
#define FIRST EITHER(7, 23) /* the plain loops leave this one of BACK free */
#define LAST EITHER(8, 24)

#if ENCODING == SSE
#define MOVE movups
#define MOVE_PAST_CACHE movntps
#else
#define MOVE vmovups
#define MOVE_PAST_CACHE vmovntps
#endif

/* A fill is a copy's shape with no loads, whose every vector is V0. These say which comes next. */
.macro copying
	.set .Lcopying, 1
.endm

.macro filling
	.set .Lcopying, 0
.endm

/* Returns from a path that used whole vectors. */
.macro finish
#ifdef SPARE_TRANSACTIONS
	xtest
	jz .L\@_no_transaction
	vzeroall
	ret
.L\@_no_transaction:
#endif
#if ENCODING == VEX
	vzeroupper
#endif
	ret
.endm

/* An address of two registers, quoted so that it is one argument of a macro. */
#define QUOTED(...) #__VA_ARGS__
#define SUM(base, index) QUOTED((base,index))

/* Moves `size` bytes at `offset` past `base`, a vector every `step`, through up to four registers. */
.macro load size, offset, base, a, b, c, d, step=VEC
	.set .Lindex, 0
.irp register, \a, \b, \c, \d
.if .Lcopying && .Lindex * VEC < \size
	MOVE \offset + .Lindex * \step \base, \register
.endif
	.set .Lindex, .Lindex + 1
.endr
.endm

.macro store size, offset, base, a, b, c, d, step=VEC, move=MOVE
	.set .Lindex, 0
.irp register, \a, \b, \c, \d
.if .Lindex * VEC < \size
.if .Lcopying
	\move \register, \offset + .Lindex * \step \base
.else
	\move V0, \offset + .Lindex * \step \base
.endif
.endif
	.set .Lindex, .Lindex + 1
.endr
.endm

/* `size` <= COUNT <= 2 * `size`: that many bytes at each end. It loads all before it stores any, so
 * overlap is safe. */
.macro ends size
	load \size, 0, (SRC), FRONT
	load \size, -\size, SUM(SRC, COUNT), BACK
	store \size, 0, (DST), FRONT
	store \size, -\size, SUM(DST, COUNT), BACK
.endm

.macro fetch_ahead size, offset, base
.irp line, 0, 1, 2, 3
.if .Lcopying && \line * 64 < \size
	prefetcht0 \offset + \line * 64 \base
.endif
.endr
.endm
