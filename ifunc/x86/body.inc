/* The one body of every kernel: a copy, a fill and a streaming copy. The file that includes it
 * defines:
 *
 *   OWN(name)           the kernel's symbol for `name`
 *   VEC                 the bytes in a vector: 16, 32 or 64
 *   ENCODING            SSE, VEX or EVEX
 *   NARROWER(name)      optionally, the same in the kernel whose loops serve a narrower plan
 *   SHORT_IN_PAIRS      optionally, to copy 8 to 31 bytes with two moves and a branch, not four
 *   SPARE_TRANSACTIONS  optionally, to run no vzeroupper inside a transaction
 *
 * The kernels are assembly because layout decides their speed. Measured on Zen 3 and 4: each further
 * 64-byte line of code or taken branch on the way adds 12 to 15% to a short call. */
#include "ifunc/x86/asm.inc"
#include "ifunc/x86/vectors.inc"

#include "ifunc/x86/loops.inc"

/* Reads one of the gate's limits, once: the constructor may open it during a call. SSE2 code has no
 * gate, since calls end up there when all gates are shut. */
.macro read_gate offset, when_open
#if ENCODING == SSE
	mov $\when_open, LIMIT
#else
	mov OWN(gate) + \offset(%rip), LIMIT
#endif
.endm

#include "ifunc/x86/copy.inc"
#include "ifunc/x86/fill.inc"

/* DST starts a cache line, and COUNT is a multiple of 64 above 0. Not fenced. */
	copying
	hidden_function OWN(stream_lines)
	add DST, DST_END
	sub DST, TO_SRC
1:	load 64, 0, SUM(DST, TO_SRC), FRONT
	store 64, 0, (DST), FRONT, VEC, MOVE_PAST_CACHE
	add $64, DST
	cmp DST_END, DST
	jb 1b
	finish
	end OWN(stream_lines)
