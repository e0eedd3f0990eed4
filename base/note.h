/* ELF notes, by which the command recognises our code in a file or in a running process. A note
 * survives `strip` and static linking, and costs nothing at run time. For C and assembly alike. */
#ifndef BASE_NOTE_H
#define BASE_NOTE_H

#define NOTE_OWNER "smartcopy"

/* The types, and what each points to. The command reads other releases' notes: never reuse one. */
#define NOTE_DROPIN 1        /* anything: the note says that the drop-in is linked */
#define NOTE_PREFAULT_MIN 2  /* the size_t in force; SIZE_MAX is never */
#define NOTE_STEPPED_ASIDE 3 /* a byte that is not 0 while every call is passed on untouched */

/* The bits of that byte. */
#define ASIDE_UNFIT 1    /* the functions behind the preload are not glibc's, or not yet known */
#define ASIDE_FILTERED 2 /* a seccomp filter might forbid the system calls that it adds */

/* The note holds the 32-bit distance from there to `target`, which needs no relocation at load
 * time. A target in C must be hidden, not static, and marked `used`. */
/* clang-format off */
#define NOTE_DIRECTIVES(type, target)                                       \
    .pushsection .note.smartcopy, "a", %note; .balign 4; .long 10, 4, type; \
    .asciz NOTE_OWNER; .balign 4; .long (target) - .; .popsection
/* clang-format on */

#ifdef __ASSEMBLER__
#define NOTE(type, target) NOTE_DIRECTIVES(type, target)
#else
/* What stands before that distance. A search for it needs no other note's rules of alignment. */
struct note_head {
    unsigned owner_size, size, type;
    char owner[12];
};
#define NOTE_HEAD(type) sizeof NOTE_OWNER, 4, (type), NOTE_OWNER

#define NOTE_QUOTE(...) #__VA_ARGS__
#define NOTE_TEXT(...) NOTE_QUOTE(__VA_ARGS__)
#define NOTE(type, target) __asm__(NOTE_TEXT(NOTE_DIRECTIVES(type, target)))
#endif

#endif
