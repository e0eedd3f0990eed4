/* Whether memcpy.S is to pass its calls on. The first call after relocation settles it, since the
 * constructors of other libraries run before ours, and a sanitizer must see their copies too. */
#include "base/note.h"
#include "preload/common/libc.h"
#include "preload/common/next.h"
#include "preload/common/seccomp.h"

/* clang-format off */
#define EACH_NAME(X) \
    X(memcpy) X(memmove) X(mempcpy) X(memset) X(__mempcpy) \
    X(__memcpy_chk) X(__memmove_chk) X(__mempcpy_chk) X(__memset_chk)
/* clang-format on */

#define DEFINE(symbol) \
    __attribute__((used)) struct next smartcopy_next_##symbol = {.name = #symbol};
EACH_NAME(DEFINE)

/* Also true until that is settled. */
__attribute__((used)) bool smartcopy_passes_on = true;
NOTE(NOTE_STEPPED_ASIDE, smartcopy_passes_on);

static bool is_settled;

/* Under musl nobody has a rival: the library is never glibc's. */
EARLY static bool is_rival(struct next *next)
{
    return libc_is_glibc() && next_find(next) && next->origin != ORIGIN_GLIBC;
}

__attribute__((constructor)) EARLY static void settle(void)
{
    bool found = false;
#define SEEK(symbol) found |= is_rival(&smartcopy_next_##symbol);
    EACH_NAME(SEEK)
    __atomic_store_n(&smartcopy_passes_on, found, __ATOMIC_RELAXED);
    __atomic_store_n(&is_settled, true, __ATOMIC_RELEASE);
}

/* The function that is to have the call, or NULL if we are. */
any_fn *smartcopy_rival(struct next *next);

__attribute__((used)) EARLY any_fn *smartcopy_rival(struct next *next)
{
    if (!libc_is_reachable())
        return NULL;
    if (!__atomic_load_n(&is_settled, __ATOMIC_ACQUIRE))
        settle();
    return __atomic_load_n(&smartcopy_passes_on, __ATOMIC_RELAXED) ? next_known(next) : NULL;
}

/* Copies add no system call, unless the user has asked for prefaulting. */
EARLY void before_filter(bool in_all_threads)
{
    (void)in_all_threads;
}
