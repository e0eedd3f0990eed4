#include "cli/profile/supervise.h"

#include "cli/race/timing.h"
#include "cli/util/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST_WAIT_SECONDS = 3600 };

/* A service manager signals the processes one by one. */
enum { PATIENCE_NANOSECONDS = 100 * 1000 * 1000 };

static sigset_t awaited, original_mask;
static struct sigaction original_sigchld;

void supervise_begin(void)
{
    /* These stop us along with the program, or end nobody. */
    const int others[] = {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT, SIGWINCH, SIGURG};
    sigfillset(&awaited);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        sigdelset(&awaited, others[i]);
    sigprocmask(SIG_BLOCK, &awaited, &original_mask);
    /* If it is ignored, Linux throws exit statuses away. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &original_sigchld);
    /* A daemon's orphans become our children, so we know whether they live. */
    prctl(PR_SET_CHILD_SUBREAPER, 1L);
}

static void give_up(int signal)
{
    (void)signal;
    _exit(EXIT_TROUBLE);
}

void supervise_end(void)
{
    while (sigtimedwait(&awaited, NULL, &(struct timespec){0}) > 0)
        continue; /* it was meant for the program */
    const int requests[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    sigset_t released;
    sigemptyset(&released);
    for (size_t i = 0; i < COUNT_OF(requests); i++)
        if (signal(requests[i], give_up) != SIG_IGN)
            sigaddset(&released, requests[i]);
    sigprocmask(SIG_UNBLOCK, &released, NULL);
}

int exit_status_of(const struct outcome *outcome)
{
    if (!outcome->ended)
        return EXIT_SUCCESS;
    return WIFSIGNALED(outcome->status) ? 128 + WTERMSIG(outcome->status)
                                        : WEXITSTATUS(outcome->status);
}

/* Linux does not say whether a signal was sent to us alone or to our whole process group, so a
 * child stays in the group and reports what it receives. */
static pid_t witness;
static int channel = -1;

/* Takes a signal of the same number, and says whether it had the same sender. */
static bool take_twin(const siginfo_t *signal, long nanoseconds)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, signal->si_signo);
    siginfo_t twin;
    return sigtimedwait(&set, &twin, &(struct timespec){0, nanoseconds}) > 0 &&
           twin.si_pid == signal->si_pid;
}

static void *answer_questions(void *unused)
{
    (void)unused;
    for (siginfo_t signal; recv(channel, &signal, sizeof signal, MSG_WAITALL) == sizeof signal;) {
        const bool received = take_twin(&signal, PATIENCE_NANOSECONDS);
        send(channel, &received, sizeof received, MSG_NOSIGNAL);
    }
    _exit(EXIT_SUCCESS);
}

/* What pidof or pkill finds by our name misses the program, so it must miss the witness too. Once a
 * process's first thread has ended, /proc shows neither its executable nor its command line. */
static _Noreturn void become_witness(void)
{
    prctl(PR_SET_NAME, "signal-witness");
    pthread_t thread;
    if (pthread_create(&thread, NULL, answer_questions, NULL) == 0)
        syscall(SYS_exit, 0); /* pthread_exit would need libgcc_s */
    _exit(EXIT_FAILURE);
}

static void witness_start(void)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0 || (witness = fork()) < 0)
        fatal_errno("cannot start a process");
    close(ends[witness ? 1 : 0]);
    channel = ends[witness ? 0 : 1];
    if (!witness)
        become_witness();
}

static void witness_stop(void)
{
    if (channel < 0)
        return;
    close(channel);
    channel = -1;
    waitpid(witness, NULL, 0);
}

static bool ask(const siginfo_t *signal)
{
    bool received;
    return send(channel, signal, sizeof *signal, MSG_NOSIGNAL) == sizeof *signal &&
           recv(channel, &received, sizeof received, 0) == sizeof received && received;
}

/* Whether the group got `signal`, which we have just taken. A no takes a tenth of a second. */
static bool witness_confirms(const siginfo_t *signal)
{
    if (!ask(signal))
        return false;
    /* timeout(1) signals us and then the group: the witness has just answered for the second. */
    if (take_twin(signal, 0))
        ask(signal);
    return true;
}

static _Noreturn void become_program(const struct launch *launch, int error_pipe)
{
    sigaction(SIGCHLD, &original_sigchld, NULL);
    sigprocmask(SIG_SETMASK, &original_mask, NULL);
    if (!launch->stdout_to_stderr || dup2(STDERR_FILENO, STDOUT_FILENO) >= 0)
        execvp(launch->argv[0], launch->argv);
    const int cause = errno;
    _exit(write(error_pipe, &cause, sizeof cause) < 0 ? EXIT_FAILURE : EXIT_TROUBLE);
}

static pid_t start(const struct launch *launch)
{
    int ends[2];
    const pid_t pid = pipe2(ends, O_CLOEXEC) ? -1 : fork();
    if (pid < 0)
        fatal_errno("cannot start %s", launch->argv[0]);
    if (pid == 0)
        become_program(launch, ends[1]);
    close(ends[1]);
    int cause;
    if (read(ends[0], &cause, sizeof cause) == sizeof cause)
        fatal("cannot run %s: %s", launch->argv[0], strerror(cause));
    close(ends[0]);
    return pid;
}

/* Returns whether any child still lives. */
static bool reap(struct outcome *outcome)
{
    int status;
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG)) > 0)
        if (pid == outcome->pid && !outcome->ended) {
            outcome->ended = true;
            outcome->status = status;
            witness_stop(); /* or it would count as a child */
        }
    return pid == 0;
}

/* Returns false when a signal asks us to stop and there is no program left to pass it to. */
static bool await_signal(const struct outcome *outcome, double seconds)
{
    if (seconds > LONGEST_WAIT_SECONDS)
        seconds = LONGEST_WAIT_SECONDS;
    const time_t whole = (time_t)seconds;
    const struct timespec timeout = {whole, (long)((seconds - (double)whole) * 1e9)};
    siginfo_t info;
    const int received = sigtimedwait(&awaited, &info, &timeout);
    /* Linux names us as the sender when a write of ours has failed. */
    if (received < 0 || received == SIGCHLD || (info.si_code == SI_USER && info.si_pid == getpid()))
        return true;
    if (outcome->ended)
        return false;
    /* What went to our group, as Ctrl-C does, the program has had too, unless it has left. */
    if (!witness_confirms(&info) || getpgid(outcome->pid) != getpgrp())
        kill(outcome->pid, received);
    return true;
}

struct outcome supervise(const struct launch *launch)
{
    witness_start();
    const struct usage before = process_usage_below(false);
    const double began = now_seconds();
    const bool timed = launch->duration > 0;
    struct outcome outcome = {.pid = start(launch)};
    for (bool go_on = true; go_on;) {
        const bool any_lives = reap(&outcome);
        outcome.others_live_on = outcome.ended && any_lives;
        const double left = timed ? began + launch->duration - now_seconds() : LONGEST_WAIT_SECONDS;
        go_on = (timed ? any_lives : !outcome.ended) && left > 0 && await_signal(&outcome, left);
    }
    outcome.seconds = now_seconds() - began;
    witness_stop();
    const struct usage after = process_usage_below(any_alive(&outcome));
    outcome.usage = (struct usage){after.cpu_seconds - before.cpu_seconds,
                                   after.faults - before.faults, after.io_bytes - before.io_bytes};
    return outcome;
}
