#include "preload/common/seccomp.h"

#include "preload/common/libc.h"
#include "preload/common/next.h"

#include <dlfcn.h>
#include <link.h>
#include <linux/seccomp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

extern __attribute__((weak, visibility("default"))) void Py_Initialize(void);

DEFINE_NEXT(dlopen);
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

/* Stops at the first object, which is the executable, with 1 if that holds the address or else -1.
 */
static int holds(struct dl_phdr_info *object, size_t size, void *address)
{
    (void)size;
    for (const Elf64_Phdr *segment = object->dlpi_phdr;
         segment < object->dlpi_phdr + object->dlpi_phnum; segment++)
        if ((uintptr_t)address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return 1;
    return -1;
}

/* A foreign-function interface opens libc by name, and can then call all of it unseen. That is a
 * library, or a Python with ctypes built in. Other executables do it to reach one function. */
static bool opens_libc_for_scripts(const char *path, void *caller)
{
    const char *const name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    return (strstr(name, "libc.so") == name || strstr(name, "libc-2.") == name) &&
           (Py_Initialize || dl_iterate_phdr(holds, caller) != 1);
}

/* For dlopen.S: returns the next dlopen, or NULL. */
any_fn *smartcopy_before_dlopen(const char *path, int flags, void *caller);

__attribute__((used)) EARLY any_fn *smartcopy_before_dlopen(const char *path, int flags,
                                                            void *caller)
{
    if (!libc_is_reachable())
        return NULL;
    if (path && ((flags & RTLD_DEEPBIND) || opens_libc_for_scripts(path, caller))) {
        before_filter(false);
        leave_children_bare();
    }
    if (next_find(&next_dlopen))
        return next_known(&next_dlopen);
    /* Before glibc 2.34 it is in libdl, which may have come since, with one of libc's modules. */
    static const struct next unsought = {.name = "dlopen"};
    struct next again = unsought;
    return next_search(&again);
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
