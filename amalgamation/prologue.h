/* What configure would find out, for the amalgamation: SMARTCOPY_WITH_X is Automake's `if X`. */
#ifdef __cplusplus
#error "smartcopy.c is C: compile it with cc, or -x c. Its headers serve C++ too."
#endif

/* The library is held to its own warnings, not to those of the project that it is in. */
#ifndef __ASSEMBLER__
#ifdef __clang__
#pragma clang diagnostic ignored "-Weverything"
#else
#pragma GCC diagnostic ignored "-Wpedantic"
#pragma GCC diagnostic ignored "-Wcast-align"
#pragma GCC diagnostic ignored "-Wcast-qual"
#pragma GCC diagnostic ignored "-Wdeclaration-after-statement"
#pragma GCC diagnostic ignored "-Wredundant-decls"
#pragma GCC diagnostic ignored "-Wswitch-default"
#pragma GCC diagnostic ignored "-Wswitch-enum"
#pragma GCC diagnostic ignored "-Wunused-function"
#endif
#pragma GCC diagnostic error "-Wimplicit-function-declaration"
#endif

#define SMARTCOPY_EMBEDDED_

#if defined __x86_64__ && !defined __ILP32__
#define SMARTCOPY_WITH_X86_64 1
#else
#define SMARTCOPY_WITH_X86_64 0
#endif

/* Our CMake and Meson files assemble the drop-in's two objects apart from the kernels. */
#if defined SMARTCOPY_ONLY_FORWARDERS_
#define SMARTCOPY_WITH_FORWARDERS 1
#define SMARTCOPY_WITH_KERNELS 0
#define SMARTCOPY_WITH_DROPIN 0
#elif defined SMARTCOPY_ONLY_DROPIN_
#define SMARTCOPY_WITH_FORWARDERS 0
#define SMARTCOPY_WITH_KERNELS 0
#define SMARTCOPY_WITH_DROPIN 1
#else
#define SMARTCOPY_WITH_FORWARDERS 0
#define SMARTCOPY_WITH_KERNELS 1
#ifdef SMARTCOPY_DROPIN
#define SMARTCOPY_WITH_DROPIN 1
#else
#define SMARTCOPY_WITH_DROPIN 0
#endif
#endif

/* clang-format off */
#ifdef __ASSEMBLER__

#if SMARTCOPY_WITH_X86_64
	.att_syntax /* even under -masm=intel */
#endif
	.section .note.GNU-stack, "", %progbits

#else

/* A forced include (-include) may have read glibc's <features.h> already. Have it read again. */
#undef _FEATURES_H
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#ifndef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64
#endif
#include <features.h>

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/types.h>

_Static_assert(sizeof(off_t) == 8, "compile smartcopy.c with -D_FILE_OFFSET_BITS=64");

/* What the headers that it had read then left out. */
ssize_t (getline)(char **line, size_t *capacity, FILE *file);
size_t strnlen(const char *text, size_t limit);
char *secure_getenv(const char *name);
void *mremap(void *start, size_t size, size_t new_size, int flags, ...);
#ifndef MREMAP_MAYMOVE
#define MREMAP_MAYMOVE 1
#endif
#ifndef F_GETPIPE_SZ
#define F_GETPIPE_SZ 1032
#endif
#ifndef O_DIRECT
#define O_DIRECT __O_DIRECT
#define O_PATH __O_PATH
#endif
#ifndef CPU_SETSIZE
#define CPU_SETSIZE __CPU_SETSIZE
#define CPU_COUNT_S __CPU_COUNT_S
int sched_getaffinity(pid_t thread, size_t size, cpu_set_t *mask);
#endif
#if !defined POLLRDHUP && !defined __sparc__
#define POLLRDHUP 0x2000
#endif

#pragma GCC visibility push(hidden)

/* The drop-in cannot tell these runtimes by their names. If the assembly file was not given their
 * flag too, it defines this as well, and the link stops. */
#if SMARTCOPY_WITH_DROPIN && defined __has_feature
#if __has_feature(hwaddress_sanitizer) || __has_feature(type_sanitizer) || \
    __has_feature(numerical_stability_sanitizer)
void smartcopy_dropin_would_blind_this_sanitizer(void) {}
#endif
#endif

#endif
