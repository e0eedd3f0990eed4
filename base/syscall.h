/* System calls for code that runs inside memcpy: no errno, no cancellation point, and no wrapper
 * that another library could have replaced. */
#ifndef BASE_SYSCALL_H
#define BASE_SYSCALL_H

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The result, or a negated error number. */
static inline long raw_syscall(long number, long a, long b, long c, long d)
{
#if defined __x86_64__ && defined __LP64__ && !defined __clang_analyzer__
    register long fourth __asm__("r10") = d;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(fourth)
                     : "rcx", "r11", "memory");
    return number;
#else
    const int error = errno;
    const long result = syscall(number, a, b, c, d);
    const long answer = result == -1 ? -errno : result;
    errno = error;
    return answer;
#endif
}

#endif
