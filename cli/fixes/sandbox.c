#include "cli/fixes/sandbox.h"

#include "cli/util/memory.h"
#include "preload/io/filters.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>

enum {
    NO_FILE = -1,
    STAT_WITHOUT_SYNC = 0x5000, /* AT_EMPTY_PATH | AT_STATX_DONT_SYNC */
    POPULATE_WRITE = 23,
};

/* Each call does nothing, but has the arguments that a filter is likely to test. */
static const struct trial {
    enum fix fix;
    long number, arguments[4], result;
} trials[] = {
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

static bool trials_pass(enum fix fix)
{
    prctl(PR_SET_DUMPABLE, 0L, 0L, 0L, 0L); /* so that being killed leaves no core */
    for (const struct trial *trial = trials; trial < trials + COUNT_OF(trials); trial++) {
        const long *const a = trial->arguments;
        if (trial->fix == fix &&
            raw_syscall(trial->number, a[0], a[1], a[2], a[3], 0, 0) != trial->result)
            return false;
    }
    return true;
}

/* Not by fork: its SIGCHLD could be ignored, or wait blocked for the program. */
static bool trials_pass_in_a_child(enum fix fix)
{
    const long child = raw_syscall(SYS_clone, 0, 0, 0, 0, 0, 0);
    if (!child)
        _exit(!trials_pass(fix));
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

/* A parent with our filters has forked under them. One that we cannot see has put us in a
 * container. */
bool sandbox_may_forbid_trials(void)
{
    const long filters = filters_in(FILTERS_FILE);
    if (!filters || filters == FILTERS_UNKNOWN || io_was_tried_under(filters))
        return false;
    int parent = -1;
    FILE *const status = fopen(FILTERS_FILE, "re"); /* getppid is one more call to be killed for */
    for (char line[256]; status && fgets(line, sizeof line, status);)
        if (strncmp(line, "PPid:", strlen("PPid:")) == 0)
            parent = (int)strtol(line + strlen("PPid:"), NULL, 10);
    if (status)
        fclose(status);
    char *const path = xasprintf("/proc/%d/status", parent);
    const bool may_forbid = parent && filters_in(path) != filters;
    free(path);
    return may_forbid;
}

const char *sandbox_objection(enum fix fix)
{
    bool adds_calls = false;
    for (size_t i = 0; i < COUNT_OF(trials); i++)
        adds_calls |= trials[i].fix == fix;
    const long filters = adds_calls ? filters_in(FILTERS_FILE) : 0;
    if (!filters || (fix == FIX_IO && io_was_tried_under(filters)))
        return NULL;
    if (fix == FIX_IO && filters == FILTERS_UNKNOWN)
        return FILTERS_FILE " does not tell which seccomp filters are in force";
    if (!trials_pass_in_a_child(fix))
        return "a seccomp filter forbids a system call that it adds";
    char *const count = xasprintf("%ld", filters);
    if (fix == FIX_IO)
        setenv(FILTERS_VARIABLE, count, true);
    free(count);
    return NULL;
}
