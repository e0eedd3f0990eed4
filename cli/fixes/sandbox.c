#include "cli/fixes/sandbox.h"

#include "base/prefault.h"
#include "cli/host/process.h"
#include "cli/util/memory.h"
#include "preload/io/filters.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum {
    NO_FILE = -1,
    STAT_WITHOUT_SYNC = 0x5000, /* AT_EMPTY_PATH | AT_STATX_DONT_SYNC */
    EXTRAS = FIX_COUNT,
    PROFILER,
};

/* Each call does nothing, but has the arguments that a filter is likely to test. */
static const struct trial {
    int purpose; /* a fix, EXTRAS or PROFILER */
    long number, arguments[4], result;
} trials[] = {
    {EXTRAS, SYS_getxattr, {(long)"", (long)"security.capability"}, -ENOENT},
    {EXTRAS, SYS_rt_sigaction, {SIGPIPE, 0, 0, 8}, 0},
#ifdef SYS_readlink
    {EXTRAS, SYS_readlink, {(long)"", 0, 1}, -ENOENT},
    {EXTRAS, SYS_poll, {0}, 0},
    {PROFILER, SYS_readlink, {(long)"", 0, 1}, -ENOENT},
    {PROFILER, SYS_stat, {(long)""}, -ENOENT},
#endif
    {PROFILER, SYS_fstat, {NO_FILE}, -EBADF},
    {PROFILER, SYS_getrusage, {RUSAGE_SELF}, -EFAULT},
    {PROFILER, SYS_lseek, {NO_FILE, 0, SEEK_CUR}, -EBADF},
    {PROFILER, SYS_mincore, {0}, 0},
    {FIX_IO, SYS_prctl, {PR_GET_NO_NEW_PRIVS, 1}, -EINVAL},
    {FIX_IO, SYS_statx, {NO_FILE, (long)"", STAT_WITHOUT_SYNC}, -EBADF},
    {FIX_IO, SYS_fstatfs, {NO_FILE}, -EBADF},
    {FIX_IO, SYS_fcntl, {NO_FILE, F_GETFL}, -EBADF},
    {FIX_IO, SYS_lseek, {NO_FILE, 0, SEEK_CUR}, -EBADF},
    {FIX_IO, SYS_rt_sigprocmask, {SIG_BLOCK, 0, 0, 8}, 0},
    {FIX_IO, SYS_rt_sigprocmask, {SIG_SETMASK, 0, 0, 8}, 0},
    {FIX_IO, SYS_readv, {NO_FILE, 0, 3}, -EBADF},
    {FIX_IO, SYS_preadv, {NO_FILE, 0, 3}, -EBADF},
    {FIX_PREFAULT, SYS_mincore, {0}, 0},
    {FIX_PREFAULT, SYS_madvise, {0, 0, POPULATE_WRITE}, 0},
    {FIX_PREFAULT_READS, SYS_mincore, {0}, 0},
    {FIX_PREFAULT_READS, SYS_madvise, {0, 0, POPULATE_WRITE}, 0},
    {FIX_PREFAULT_READS, SYS_fstat, {NO_FILE}, -EBADF},
    {FIX_PREFAULT_READS, SYS_fcntl, {NO_FILE, F_GETFL}, -EBADF},
    {FIX_PREFAULT_READS, SYS_lseek, {NO_FILE, 0, SEEK_CUR}, -EBADF},
};

static bool trials_pass(int purpose)
{
    prctl(PR_SET_DUMPABLE, 0L, 0L, 0L, 0L); /* so that being killed leaves no core */
    for (const struct trial *trial = trials; trial < trials + COUNT_OF(trials); trial++) {
        const long *const a = trial->arguments;
        if (trial->purpose == purpose &&
            raw_syscall(trial->number, a[0], a[1], a[2], a[3], 0, 0) != trial->result)
            return false;
    }
    return true;
}

/* Not by fork: its SIGCHLD could be ignored, or wait blocked for the program. */
static bool trials_pass_in_a_child(int purpose)
{
    const long child = raw_syscall(SYS_clone, 0, 0, 0, 0, 0, 0);
    if (!child)
        _exit(!trials_pass(purpose));
    int status;
    return child > 0 && waitpid((pid_t)child, &status, __WALL) == child && status == 0;
}

static long filters_in(const char *status_file)
{
    return filters_count(open(status_file, O_RDONLY | O_CLOEXEC));
}

static bool io_was_tried_under(long filters)
{
    const char *const tried = getenv(FILTERS_VARIABLE);
    return tried && filters != FILTERS_UNKNOWN && filters_number(tried, '\0') == filters;
}

static bool risks_trials;

void sandbox_risk_trials(void)
{
    risks_trials = true;
}

/* A parent with our filters has forked under them. One that we cannot see has put us in a
 * container. Any other has made a filter for this program alone, as a service manager does. */
static bool may_try_under(long filters)
{
    if (risks_trials || filters == FILTERS_UNKNOWN || io_was_tried_under(filters))
        return true;
    const pid_t parent = process_self().parent;
    return !parent || filters_in(formatted("/proc/%d/status", parent)) == filters;
}

bool sandbox_allows_extras(void)
{
    static bool is_known, allows;
    if (!is_known) {
        const long filters = filters_in(FILTERS_FILE);
        allows = !filters || (may_try_under(filters) && trials_pass_in_a_child(EXTRAS));
        is_known = true;
    }
    return allows;
}

bool sandbox_allows_profiler(void)
{
    return !filters_in(FILTERS_FILE) || trials_pass_in_a_child(PROFILER);
}

const char *sandbox_objection(enum fix fix)
{
    bool adds_calls = false;
    for (size_t i = 0; i < COUNT_OF(trials); i++)
        adds_calls |= trials[i].purpose == (int)fix;
    const long filters = adds_calls ? filters_in(FILTERS_FILE) : 0;
    if (!filters || (fix == FIX_IO && io_was_tried_under(filters)))
        return NULL;
    if (fix == FIX_IO && filters == FILTERS_UNKNOWN)
        return FILTERS_FILE " does not tell which seccomp filters are in force";
    if (!may_try_under(filters))
        return "a seccomp filter might forbid the system calls that it adds; asking for it by name "
               "tries them in a child first";
    if (!trials_pass_in_a_child((int)fix))
        return "a seccomp filter forbids a system call that it adds";
    if (fix == FIX_IO)
        setenv(FILTERS_VARIABLE, formatted("%ld", filters), true);
    return NULL;
}
