#include "preload/io/aside.h"

#include "base/note.h"
#include "preload/common/libc.h"
#include "preload/common/next.h"
#include "preload/io/filters.h"

#include <fcntl.h>
#include <linux/seccomp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/prctl.h>

__attribute__((used)) uint8_t aside_reasons = ASIDE_UNFIT;
NOTE(NOTE_STEPPED_ASIDE, aside_reasons);

/* The threads between aside_enter and aside_leave. */
static unsigned entered;

DEFINE_NEXT(open);
DEFINE_NEXT(prctl);
DEFINE_NEXT(syscall);

/* Another library, or the program, may want to see each read as it was made. */
static bool has_rival(void)
{
    static const struct next reads[] = {
        {.name = "read"},        {.name = "__read_chk"},     {.name = "pread"},
        {.name = "__pread_chk"}, {.name = "pread64"},        {.name = "__pread64_chk"},
        {.name = "fread"},       {.name = "fread_unlocked"}, {.name = "__fread_chk"},
    };
    for (size_t i = 0; i < sizeof reads / sizeof *reads; i++) {
        struct next first = reads[i], behind = reads[i];
        if (!next_search_all(&first) || first.origin != ORIGIN_SMARTCOPY ||
            !next_is_glibcs(&behind))
            return true;
    }
    return false;
}

/* This makes only system calls that the loader has just made: libc's open is the loader's. */
static bool has_untried_filter(void)
{
    const int error = errno;
    const long count = filters_count(NEXT(open)(FILTERS_FILE, O_RDONLY | O_CLOEXEC));
    errno = error;
    const char *const tried = getenv(FILTERS_VARIABLE);
    return count && (count == FILTERS_UNKNOWN || !tried || filters_number(tried, '\0') != count);
}

__attribute__((constructor)) static void start(void)
{
    if (has_rival())
        return;
    if (aside_reasons == ASIDE_UNFIT && has_untried_filter())
        __atomic_fetch_or(&aside_reasons, ASIDE_FILTERED, __ATOMIC_SEQ_CST);
    __atomic_fetch_and(&aside_reasons, (uint8_t)~ASIDE_UNFIT, __ATOMIC_SEQ_CST);
}

bool aside_enter(void)
{
    __atomic_add_fetch(&entered, 1, __ATOMIC_SEQ_CST);
    if (!stands_aside())
        return true;
    aside_leave();
    return false;
}

void aside_leave(void)
{
    __atomic_sub_fetch(&entered, 1, __ATOMIC_SEQ_CST);
}

/* For a second or two at most: a thread that a fork or a longjmp took away never leaves. */
EARLY static void wait_for_other_threads(void)
{
    enum { MAX_PAUSES = 1 << 26 };
    for (int i = 0; i < MAX_PAUSES && __atomic_load_n(&entered, __ATOMIC_SEQ_CST); i++)
        __builtin_ia32_pause();
}

/* To ask Linux about a new filter could be a call that it forbids. So we watch the two functions
 * through which one is installed. */
EARLY static void notice(long number, int operation, long flags)
{
    const bool by_seccomp = number == SYS_seccomp && (operation == SECCOMP_SET_MODE_STRICT ||
                                                      operation == SECCOMP_SET_MODE_FILTER);
    if (by_seccomp || (number == SYS_prctl && operation == PR_SET_SECCOMP))
        __atomic_fetch_or(&aside_reasons, ASIDE_FILTERED, __ATOMIC_SEQ_CST);
    if (by_seccomp && ((unsigned long)flags & SECCOMP_FILTER_FLAG_TSYNC))
        wait_for_other_threads();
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
    notice(number, (int)a, b);
    __typeof__(&syscall) const next = NEXT(syscall);
    return next ? next(number, a, b, c, d, e, f)
                : libc_result(raw_syscall(number, a, b, c, d, e, f));
}
