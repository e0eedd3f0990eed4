/* A 32-bit library with nothing in it. It is written out, so that it takes no 32-bit linker. */
#define PAGE 4096

header:
	.byte 0x7f, 'E', 'L', 'F', 1, 1, 1	/* 32-bit, little-endian, version 1 */
	.balign 16, 0
	.short 3, 3				/* ET_DYN, EM_386 */
	.long 1, 0, segments - header, 0, 0	/* version, entry, segments, sections, flags */
	.short segments - header, 32, 3, 0, 0, 0

/* Type, offset, two addresses, two sizes, flags (6 is read and write) and alignment. */
.macro segment type, start, end, alignment
	.long \type, \start - header, \start - header, \start - header
	.long \end - \start, \end - \start, 6, \alignment
.endm

segments:
	segment 1, header, finish, PAGE		/* PT_LOAD */
	segment 2, dynamic, finish, 4		/* PT_DYNAMIC */
	segment 0x6474e551, header, header, 16	/* PT_GNU_STACK, or the stack would be executable */

/* The null symbol. Its zeros also serve as the empty name, and as a hash table with no bucket. */
zeros:
	.zero 16

dynamic:
	.long 4, zeros - header			/* DT_HASH */
	.long 5, zeros - header			/* DT_STRTAB */
	.long 6, zeros - header			/* DT_SYMTAB */
	.long 10, 1				/* DT_STRSZ */
	.long 11, 16				/* DT_SYMENT */
	.long 0, 0
finish:
