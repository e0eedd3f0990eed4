/* What the layers below ifunc/ need of the instruction set, each with a form that works on any.
 * This and the choice between ifunc/x86/ and ifunc/generic/ are all that ask which one it is. */
#ifndef BASE_MACHINE_H
#define BASE_MACHINE_H

#include "base/bytes.h"

#include <errno.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

/* On x86-64 this calls nothing, so a copy may ask. */
static inline size_t page_bytes(void)
{
#if defined __x86_64__ && defined __LP64__
    return PAGE_BYTES;
#else
    return (size_t)sysconf(_SC_PAGESIZE);
#endif
}

/* For code that runs inside memcpy: no errno, no cancellation point, and no wrapper that another
 * library could have replaced. Returns the result, or a negated error number. Inlined, so that
 * early code may use it too. */
__attribute__((always_inline)) static inline long raw_syscall(long number, long a, long b, long c,
                                                              long d, long e, long f)
{
#if defined __x86_64__ && defined __LP64__
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
#else
    const int error = errno;
    const long result = syscall(number, a, b, c, d, e, f);
    const long answer = result == -1 ? -errno : result;
    errno = error;
    return answer;
#endif
}

/* A client request is four rotations that add up to none, then a no-op that names the action.
 * valgrind keeps that encoding stable, so its header is not needed. Answers 0 when run natively. */
#if defined __x86_64__ && defined __LP64__
static inline uintptr_t ask_valgrind(uintptr_t request, uintptr_t start, size_t size)
{
    const uintptr_t words[6] = {request, start, size};
    uintptr_t answer = 0;
    __asm__ volatile("{rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi"
                     "|rol rdi, 3; rol rdi, 13; rol rdi, 61; rol rdi, 51}\n\t"
                     "xchg {%%rbx, %%rbx|rbx, rbx}"
                     : "+d"(answer)
                     : "a"(words)
                     : "cc", "memory");
    return answer;
}
#elif defined __aarch64__ && defined __LP64__
static inline uintptr_t ask_valgrind(uintptr_t request, uintptr_t start, size_t size)
{
    const uintptr_t words[6] = {request, start, size};
    register uintptr_t answer __asm__("x3") = 0;
    register const uintptr_t *arguments __asm__("x4") = words;
    __asm__ volatile("ror x12, x12, #3; ror x12, x12, #13; ror x12, x12, #51; ror x12, x12, #61\n\t"
                     "orr x10, x10, x10"
                     : "+r"(answer)
                     : "r"(arguments)
                     : "cc", "memory");
    return answer;
}
#elif __has_include(<valgrind/valgrind.h>)
#include <valgrind/valgrind.h>
#define ask_valgrind(request, start, size) \
    VALGRIND_DO_CLIENT_REQUEST_EXPR(0, request, start, size, 0, 0, 0)
#else
#define NO_VALGRIND_HEADER
#define ask_valgrind(request, start, size) 0
#endif

#endif
