/* A program that installs a seccomp filter lists the system calls that it makes, and may be killed
 * for one that we add. Asking Linux about the filter could be such a call, so we watch the two
 * functions through which it is installed. */
#include "preload/io/aside.h"

#include "base/note.h"
#include "preload/common/libc.h"
#include "preload/common/next.h"

#include <linux/seccomp.h>
#include <stdarg.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__((used)) uint8_t aside_reasons = ASIDE_UNFIT;
NOTE(NOTE_STEPPED_ASIDE, aside_reasons);

DEFINE_NEXT(prctl);
DEFINE_NEXT(syscall);

EARLY static inline void notice(long number, int operation)
{
    if ((number == SYS_prctl && operation == PR_SET_SECCOMP) ||
        (number == SYS_seccomp &&
         (operation == SECCOMP_SET_MODE_STRICT || operation == SECCOMP_SET_MODE_FILTER)))
        __atomic_fetch_or(&aside_reasons, ASIDE_FILTERED, __ATOMIC_SEQ_CST);
}

/* Like libc, these take every argument that there could be. They must keep the `...`: a function
 * may write to a named parameter's place on the stack, where a caller may have its own data. */

STAND_IN int prctl(int option, ...)
{
    va_list list;
    va_start(list, option);
    const long a = va_arg(list, long), b = va_arg(list, long), c = va_arg(list, long),
               d = va_arg(list, long);
    va_end(list);
    notice(SYS_prctl, option);
    __typeof__(&prctl) const next = NEXT(prctl);
    return next ? next(option, a, b, c, d)
                : (int)libc_result(raw_syscall(SYS_prctl, option, a, b, c, d, 0));
}

STAND_IN long syscall(long number, ...)
{
    va_list list;
    va_start(list, number);
    const long a = va_arg(list, long), b = va_arg(list, long), c = va_arg(list, long),
               d = va_arg(list, long), e = va_arg(list, long), f = va_arg(list, long);
    va_end(list);
    notice(number, (int)a);
    __typeof__(&syscall) const next = NEXT(syscall);
    return next ? next(number, a, b, c, d, e, f)
                : libc_result(raw_syscall(number, a, b, c, d, e, f));
}
