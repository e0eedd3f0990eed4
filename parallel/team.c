/* Every thread takes the next part until none is left, so one that starts late, runs slowly or does
 * not start at all holds nobody up. */
#include "parallel/team.h"

#include "base/prefault.h"
#include "parallel/cpus.h"
#include "parallel/huge.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

enum {
    TEAM_MAX = 64,
    /* From published bandwidths: by about this many, a socket's memory is busy. */
    TEAM_MAX_UNASKED = 16,
    /* With less, a thread costs a warm copy more than it saves. Measured on Zen 3. */
    BYTES_PER_THREAD_UNASKED = 6 << 20,
};

struct team {
    const struct task *task;
    size_t skew, parts; /* the first part is shorter by `skew` */
    atomic_size_t next_part;
    atomic_uint seated; /* helpers that have begun */
    atomic_bool failed, dismissed;
    struct huge_supply huge;
    sigset_t callers_mask;
    unsigned size, helper_count;
    pthread_t helpers[TEAM_MAX - 1];
};

static bool has_work(const struct team *team)
{
    return !team->failed && team->next_part < team->parts;
}

static void do_next_part(struct team *team, unsigned seat)
{
    const struct task *const task = team->task;
    const size_t part = team->next_part++;
    if (part >= team->parts)
        return;
    const size_t from = part ? part * TEAM_PART_BYTES - team->skew : 0;
    const size_t to = smaller((part + 1) * TEAM_PART_BYTES - team->skew, task->size);
    const bool fresh = smartcopy_huge_take(&team->huge, seat, task->dst + from) ||
                       smartcopy_pages_prefault(task->dst + from, to - from);
    if (!task->work(task->context, (struct part){from, to, fresh}))
        team->failed = true;
}

static void *help(void *argument)
{
    struct team *const team = argument;
    const unsigned seat = ++team->seated;
    while (has_work(team) && !team->dismissed)
        do_next_part(team, seat);
    return NULL;
}

static unsigned team_size(size_t size, unsigned threads)
{
    if (threads)
        return (unsigned)smaller(smaller(threads, TEAM_MAX), size / TEAM_PART_BYTES);
    const size_t most = smaller(size / BYTES_PER_THREAD_UNASKED, TEAM_MAX_UNASKED);
    return most < 2 ? 1 : smartcopy_cpus_allowed((unsigned)most);
}

/* The helpers inherit a mask that blocks every signal. The caller keeps it until they have ended,
 * but for the signals of its own faults, which cannot wait. */
static void assemble(struct team *team, unsigned threads)
{
    const struct task *const task = team->task;
    sigset_t signals;
    int state;
    sigfillset(&signals);
    pthread_sigmask(SIG_BLOCK, &signals, &team->callers_mask);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    const bool first_time = team->size == 0;
    if (first_time)
        team->size = team_size(task->size, threads);
    team->dismissed = false;
    team->seated = 0;
    while (team->helper_count + 1 < team->size && has_work(team) &&
           pthread_create(&team->helpers[team->helper_count], NULL, help, team) == 0)
        team->helper_count++;
    if (first_time) /* which takes long, so the helpers begin with small pages */
        smartcopy_huge_plan(&team->huge, task->dst, task->size);
    smartcopy_huge_open(&team->huge, team->helper_count + 1);
    pthread_setcancelstate(state, &state);

    static const int faults[] = {SIGSEGV, SIGBUS, SIGSYS, SIGTRAP};
    sigemptyset(&signals);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        if (!sigismember(&team->callers_mask, faults[i]))
            sigaddset(&signals, faults[i]);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}

static void dismiss(void *argument)
{
    struct team *const team = argument;
    int state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    team->dismissed = true;
    while (team->helper_count)
        pthread_join(team->helpers[--team->helper_count], NULL);
    smartcopy_huge_close(&team->huge);
    pthread_setcancelstate(state, &state);
    pthread_sigmask(SIG_SETMASK, &team->callers_mask, NULL);
}

static bool signal_waits(const struct team *team)
{
    sigset_t pending;
    sigpending(&pending);
    for (int number = 1; number < NSIG; number++)
        if (sigismember(&pending, number) > 0 && !sigismember(&team->callers_mask, number))
            return true;
    return false;
}

/* A handler may leave by longjmp, or fork. So the team breaks up before one runs. */
static void work_until_signal(struct team *team)
{
    pthread_cleanup_push(dismiss, team);
    do
        do_next_part(team, 0);
    while (has_work(team) && !signal_waits(team));
    pthread_cleanup_pop(1);
}

void smartcopy_team_run(const struct task *task, unsigned threads)
{
    struct team team = {.task = task};
    team.skew = task->even_parts ? 0 : (uintptr_t)task->dst % TEAM_PART_BYTES;
    team.parts = (team.skew + task->size + TEAM_PART_BYTES - 1) / TEAM_PART_BYTES;
    while (has_work(&team)) {
        assemble(&team, threads);
        work_until_signal(&team);
    }
}
