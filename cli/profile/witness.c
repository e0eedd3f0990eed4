#include "cli/profile/witness.h"

#include "cli/util/message.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* A service manager signals the processes one by one. */
enum { PATIENCE_NANOSECONDS = 100 * 1000 * 1000 };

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

void witness_start(void)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0 || (witness = fork()) < 0)
        fatal_errno("cannot start a process");
    close(ends[witness ? 1 : 0]);
    channel = ends[witness ? 0 : 1];
    if (!witness)
        become_witness();
}

void witness_stop(void)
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

bool witness_confirms(const siginfo_t *signal)
{
    if (!ask(signal))
        return false;
    /* timeout(1) signals us and then the group: the witness has just answered for the second. */
    if (take_twin(signal, 0))
        ask(signal);
    return true;
}
