/* A program that installs a seccomp filter lists the system calls that it makes, and may be killed
 * for one that we add. Asking Linux about the filter could be such a call, so we watch the two
 * functions through which it is installed. */
#include "preload/io/aside.h"

#include "base/note.h"
#include "preload/common/libc.h"
#include "preload/common/next.h"

#include <linux/seccomp.h>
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

/* Like libc, these take every argument that there could be. Without `...`, which on x86-64 changes
 * nothing for the caller, they end in a jump: libc then runs on the caller's own frame, and
 * no second return has to be predicted after the system call. */
int on_prctl(int option, long a, long b, long c, long d) __asm__("prctl");
long on_syscall(long number, long a, long b, long c, long d, long e, long f) __asm__("syscall");

STAND_IN int on_prctl(int option, long a, long b, long c, long d)
{
    notice(SYS_prctl, option);
    __typeof__(&on_prctl) const next = (__typeof__(&on_prctl))next_find(&next_prctl);
    return next ? next(option, a, b, c, d)
                : (int)libc_result(raw_syscall(SYS_prctl, option, a, b, c, d, 0));
}

STAND_IN long on_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    notice(number, (int)a);
    __typeof__(&on_syscall) const next = (__typeof__(&on_syscall))next_find(&next_syscall);
    return next ? next(number, a, b, c, d, e, f)
                : libc_result(raw_syscall(number, a, b, c, d, e, f));
}
