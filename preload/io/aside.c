#include "preload/io/aside.h"

#include "base/note.h"
#include "preload/common/next.h"
#include "preload/common/seccomp.h"
#include "preload/io/filters.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/prctl.h>

__attribute__((used)) uint8_t aside_reasons = ASIDE_UNFIT;
NOTE(NOTE_STEPPED_ASIDE, aside_reasons);

/* The threads between aside_enter and aside_leave. */
static unsigned entered;

DEFINE_NEXT(open);

/* Another library, or the program, may want to see each read as it was made. */
static bool has_rival(void)
{
    static const struct next reads[] = {
        {.name = "read"},           {.name = "__read_chk"},
        {.name = "pread"},          {.name = "__pread_chk"},
        {.name = "pread64"},        {.name = "__pread64_chk"},
        {.name = "fread"},          {.name = "__fread_chk"},
        {.name = "fread_unlocked"}, {.name = "__fread_unlocked_chk"},
    };
    for (size_t i = 0; i < sizeof reads / sizeof *reads; i++) {
        struct next first = reads[i], behind = reads[i];
        if (!next_search_all(&first) || first.origin != ORIGIN_SMARTCOPY ||
            !next_is_glibcs(&behind))
            return true;
    }
    return false;
}

/* A filter can also come unannounced, by assembly. Linux tells of a first one, and of no_new_privs,
 * which comes before another. So we ask before each look: few filters kill for the question. */
static long question, answer_at_start;

static long ask_linux(void)
{
    return raw_syscall(SYS_prctl, question, 0, 0, 0, 0, 0);
}

/* Under an untried filter this makes only system calls that the loader has just made. */
static bool has_untried_filter(void)
{
    const int error = errno;
    const long count = filters_count(NEXT(open)(FILTERS_FILE, O_RDONLY | O_CLOEXEC));
    errno = error;
    const char *const tried = getenv(FILTERS_VARIABLE);
    if (count && (count == FILTERS_UNKNOWN || !tried || filters_number(tried, '\0') != count))
        return true;
    question = count ? PR_GET_NO_NEW_PRIVS : PR_GET_SECCOMP;
    answer_at_start = ask_linux();
    return false;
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
    if (!stands_aside() && ask_linux() != answer_at_start)
        before_filter(false);
    if (!stands_aside())
        return true;
    aside_leave();
    return false;
}

void aside_leave(void)
{
    __atomic_sub_fetch(&entered, 1, __ATOMIC_SEQ_CST);
}

/* The wait is for a second or two at most: a thread that a fork or a longjmp took away never
 * leaves. */
EARLY void before_filter(bool in_all_threads)
{
    enum { MAX_PAUSES = 1 << 26 };
    __atomic_fetch_or(&aside_reasons, ASIDE_FILTERED, __ATOMIC_SEQ_CST);
    for (int i = 0; in_all_threads && i < MAX_PAUSES && __atomic_load_n(&entered, __ATOMIC_SEQ_CST);
         i++)
        __builtin_ia32_pause();
}
