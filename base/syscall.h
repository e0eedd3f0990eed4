/* System calls for code that runs inside memcpy: no errno, no cancellation point, and no wrapper
 * that another library could have replaced. */
#ifndef BASE_SYSCALL_H
#define BASE_SYSCALL_H

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The result, or a negated error number. Inlined, so that early code may use it too. */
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

#endif
