#ifndef PRELOAD_PROFILE_PASS_H
#define PRELOAD_PROFILE_PASS_H

#include "preload/common/libc.h"
#include "preload/common/next.h"

#include <sys/syscall.h>

/* Calls the next definition of `function`. Before relocation, or with a libc that lacks it, makes
 * the system call `number` instead. Give both six arguments: on x86-64 a callee ignores extra ones.
 */
#define PASS(function, number, a, b, c, d, e, f)                                             \
    pass_on(&next_##function, number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), \
            (long)(f))

EARLY static inline long pass_on(struct next *next, long number, long a, long b, long c, long d,
                                 long e, long f)
{
    typedef long wrapper_fn(long, long, long, long, long, long);
    wrapper_fn *const wrapper = (wrapper_fn *)next_find(next);
    return wrapper ? wrapper(a, b, c, d, e, f) : libc_result(raw_syscall(number, a, b, c, d, e, f));
}

#endif
