/* Copies of 0 to 31 bytes, which are three calls in four. As in this table they use no vector, so
 * they are safe on any x86-64, and before a kernel has been chosen.
 *
 *   Bytes    Moves             At
 *   0 to 3   three of 1 byte   0, the middle, the end
 *   4 to 7   two of 4 bytes    0, the end
 *   8 to 31  four of 8 bytes   0, then 8 and 16 where they fit, the end
 *
 * Each class loads all before it stores any, so overlap is safe. Only the last move can be out of
 * step with DST. So an aligned word is never stored in pieces, and a load of it that follows gets
 * it straight from the store. A masked move would serve all three classes, but cannot do that. */

#define SPARE %rcx /* in the red zone, for stores that a size does not need */
#define MIDDLE %rcx
#define MIDDLE32 %ecx

/* A size of 0 comes with wild pointers, and too often for a branch: it copies within the stack. */
.macro copy_0_to_3
	test COUNT32, COUNT32
	lea -8(%rsp), SPARE
	cmovz %rsp, SRC
	cmovz SPARE, DST
	mov COUNT32, MIDDLE32
	shr MIDDLE32
	movzbl (SRC), %r8d
	movzbl (SRC,MIDDLE), %r9d
	movzbl -1(SRC,COUNT), %esi
	mov %r8b, (DST)
	mov %r9b, (DST,MIDDLE)
	mov %sil, -1(DST,COUNT)
	ret
.endm

#define LAST_WORD %rdx /* in COUNT's place: COUNT - 8 */
#define SECOND %rcx    /* how many words from the start the two inner moves lie */
#define THIRD %r8

/* With `in_pairs`, 8 to 16 and 17 to 31 are classes of two moves each. That mispredicts more, but
 * repeats fewer moves. */
.macro copy_4_to_31 in_pairs=0
.if \in_pairs
	cmp $16, COUNT32
	ja .L\@_17_to_31
.endif
	sub $8, LAST_WORD
	jb .L\@_4_to_7
	mov (SRC), %r9
.if \in_pairs
	mov (SRC,LAST_WORD), %rsi
	mov %r9, (DST)
.else
	mov LAST_WORD, SECOND
	mov LAST_WORD, THIRD
	shr $4, SECOND
	shr $3, THIRD
	mov (SRC,SECOND,8), %r10
	mov (SRC,THIRD,8), %r11
	mov (SRC,LAST_WORD), %rsi
	mov %r9, (DST)
	mov %r10, (DST,SECOND,8)
	mov %r11, (DST,THIRD,8)
.endif
	mov %rsi, (DST,LAST_WORD)
	ret

.if \in_pairs
.L\@_17_to_31:
	vmovups (SRC), %xmm0
	vmovups -16(SRC,COUNT), %xmm1
	vmovups %xmm0, (DST)
	vmovups %xmm1, -16(DST,COUNT)
	ret
.endif

	.p2align 6,,12
.L\@_4_to_7:
	mov (SRC), %ecx
	mov 4(SRC,LAST_WORD), %esi
	mov %ecx, (DST)
	mov %esi, 4(DST,LAST_WORD)
	ret
.endm
