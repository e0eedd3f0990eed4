#include "preload/common/seccomp.h"

#include "preload/common/libc.h"
#include "preload/common/next.h"

#include <linux/seccomp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

DEFINE_NEXT(prctl);
DEFINE_NEXT(syscall);

/* To expand $PLATFORM (see preload/platforms/local.mk), a child's loader would call readlink. So
 * the children of a sandbox start without the preloads that are named in that way. */
static void leave_children_bare(void)
{
    char *const list = getenv("LD_PRELOAD");
    for (char *item; list && (item = strstr(list, "/$PLATFORM/libsmartcopy-"));) {
        while (item > list && !strchr(": ", item[-1]))
            item--;
        while (*item && !strchr(": ", *item))
            *item++ = ':';
    }
}

/* no_new_privs comes before a filter, which may then be installed where we cannot see it. */
EARLY static void notice(long number, int operation, unsigned long flags)
{
    const bool by_prctl = number == SYS_prctl && operation == PR_SET_SECCOMP;
    const bool by_seccomp = number == SYS_seccomp && (operation == SECCOMP_SET_MODE_STRICT ||
                                                      operation == SECCOMP_SET_MODE_FILTER);
    if (!by_prctl && !by_seccomp && !(number == SYS_prctl && operation == PR_SET_NO_NEW_PRIVS))
        return;
    before_filter(by_seccomp && (flags & SECCOMP_FILTER_FLAG_TSYNC));
    if (libc_is_reachable())
        leave_children_bare();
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
    notice(SYS_prctl, option, 0);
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
    notice(number, (int)a, (unsigned long)b);
    __typeof__(&syscall) const next = NEXT(syscall);
    return next ? next(number, a, b, c, d, e, f)
                : libc_result(raw_syscall(number, a, b, c, d, e, f));
}
