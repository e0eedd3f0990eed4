/* What a program may do around a large read. io.sh runs each case bare and under the io preload. */
#include "jail.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>

enum { PIECE = 64 * KIB, PIECES = 64, ROUNDS = 12 };

/* Each word holds its own index. */
static uint32_t words[PIECES * PIECE / 4];
static char memory[sizeof words + PAGE] __attribute__((aligned(PAGE)));
static char *const buffer = memory + 8;
static int file, ends[2];
static FILE *stream, *file_stream;

static bool holds_start(const char *data, size_t size)
{
    return memcmp(data, words, size) == 0;
}

static void read_file_again(void)
{
    memset(buffer, 0, PIECE);
    REQUIRE(pread(file, buffer, PIECE, 0) == PIECE && holds_start(buffer, PIECE));
}

static void await(pid_t child)
{
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

/* Blocks in read or fread. */
static void *block(void *round)
{
    const long got = (uintptr_t)round % 2 ? read(ends[0], buffer, PIECE)
                                          : (long)fread(buffer, 1, PIECE, stream) - 1;
    REQUIRE(got == -1 && errno == EINTR && buffer[0] == 0 && buffer[PAGE] == 0);
    return NULL;
}

static sigjmp_buf escape;
static volatile sig_atomic_t may_escape;

static void on_alarm(int signal __attribute__((unused)))
{
    if (may_escape)
        may_escape = false, siglongjmp(escape, 1);
}

static void signal_often(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 2000}, {0, 2000}}, NULL);
}

CASE(interrupted)
{
    signal_often();
    for (uintptr_t round = 0; round < ROUNDS; round++)
        block((void *)round);
}

/* At its exit, a thread would run any clean-up that was left registered. */
CASE(jumped_out_of)
{
    static char room[PAGE]; /* or the first fread could be left inside malloc */
    setvbuf(stream, room, _IOFBF, sizeof room);
    signal_often();
    for (volatile uintptr_t round = 0; round < ROUNDS; round++)
        if (!sigsetjmp(escape, true))
            for (may_escape = true;;)
                block((void *)round);
    read_file_again();
    pthread_exit(NULL);
}

/* A read of a file is not interrupted, so a handler finds none of the data or all of it. */
CASE(jumped_out_of_file)
{
    enum { SIZE = sizeof words };
    signal_often();
    for (volatile int round = 0; round < ROUNDS; round++) {
        memset(buffer, 0, SIZE);
        if (!sigsetjmp(escape, true))
            for (may_escape = true;;)
                REQUIRE(pread(file, buffer, SIZE, 0) == SIZE);
        REQUIRE(holds_start(buffer, SIZE) || (!*buffer && !memcmp(buffer, buffer + 1, SIZE - 1)));
    }
}

CASE(mask_is_kept)
{
    sigset_t mask;
    sigemptyset(&mask);
    sigaddset(&mask, SIGUSR1);
    REQUIRE(sigprocmask(SIG_SETMASK, &mask, NULL) == 0 && raise(SIGUSR1) == 0);
    read_file_again();
    REQUIRE(sigprocmask(SIG_SETMASK, NULL, &mask) == 0);
    REQUIRE(sigismember(&mask, SIGUSR1) && !sigismember(&mask, SIGUSR2));
}

static void *read_for_ever(void *unused)
{
    for (;;)
        REQUIRE(pread(file, buffer, sizeof words, 0) == sizeof words);
    return unused;
}

CASE(cancelled_on_file)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, read_for_ever, NULL) == 0);
    alarm(60);
    REQUIRE(pthread_cancel(thread) == 0 && pthread_join(thread, NULL) == 0);
}

CASE(cancelled)
{
    for (uintptr_t round = 0; round < ROUNDS; round++) {
        pthread_t thread;
        void *result;
        REQUIRE(pthread_create(&thread, NULL, block, (void *)round) == 0);
        usleep((unsigned)round % 3 * 500);
        REQUIRE(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
        REQUIRE(result == PTHREAD_CANCELED && ftrylockfile(stream) == 0);
        funlockfile(stream);
    }
    read_file_again();
}

CASE(shared_offset)
{
    enum { READERS = 4 };
    int *const seen = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t children[READERS];
    for (int i = 0; i < READERS; i++) {
        if ((children[i] = fork()))
            continue;
        for (ssize_t got; (got = read(file, buffer, PIECE));) {
            uint32_t first;
            memcpy(&first, buffer, sizeof first);
            REQUIRE(got == PIECE && first % (PIECE / 4) == 0);
            REQUIRE(memcmp(buffer, &words[first], PIECE) == 0);
            __atomic_add_fetch(&seen[first / (PIECE / 4)], 1, __ATOMIC_RELAXED);
        }
        _exit(0);
    }
    for (int i = 0; i < READERS; i++)
        await(children[i]);
    for (int i = 0; i < PIECES; i++)
        REQUIRE(seen[i] == 1);
}

static void read_every_way(void)
{
    REQUIRE(read(file, buffer, PIECE) == PIECE && pread(file, buffer, PIECE, 0) == PIECE);
    REQUIRE(fread(buffer, 1, PIECE, file_stream) == PIECE);
}

CASE(small_stack)
{
    static char stack[16 * KIB];
    static ucontext_t here, there;
    read_every_way(); /* lazy binding needs more than we do */
    memset(stack, 0x5a, sizeof stack);
    getcontext(&there);
    there.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack}, there.uc_link = &here;
    makecontext(&there, read_every_way, 0);
    swapcontext(&here, &there);
    REQUIRE(strspn(stack, "\x5a") >= sizeof stack - 2 * KIB);
}

/* The sixth argument comes on the stack, and fork returns twice. */
CASE(raw_calls)
{
    const long mapped = syscall(SYS_mmap, NULL, (long)PAGE, (long)PROT_READ, (long)MAP_PRIVATE,
                                (long)file, (long)PIECE);
    REQUIRE(mapped != -1 && *(const uint32_t *)mapped == PIECE / 4);
    const long child = syscall(SYS_clone, (long)SIGCHLD, NULL, NULL, NULL, NULL);
    if (!child)
        read_file_again(), _exit(0);
    await((pid_t)child);
    char name[16];
    REQUIRE(prctl(PR_SET_NAME, "renamed") == 0 && prctl(PR_GET_NAME, name) == 0);
    REQUIRE(strcmp(name, "renamed") == 0 && prctl(-1) == -1 && errno == EINVAL);
}

/* Allows the calls that this makes, and no other. */
static const struct sock_fprog *tight_filter(void)
{
    static const unsigned calls[] = {SYS_read, SYS_pread64, SYS_write, SYS_exit_group};
    read_every_way();
    return jail_of(true, calls, COUNT_OF(calls));
}

static long past_libc(long number, long a, long b, long c)
{
    register long d __asm__("r10") = 0, e __asm__("r8") = 0;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(d), "r"(e)
                     : "rcx", "r11", "memory");
    return number;
}

static void allow_filters_unseen(void)
{
    REQUIRE(past_libc(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1, 0) == 0);
}

static void read_under(bool is_filtered)
{
    REQUIRE(is_filtered);
    read_every_way();
    _exit(0);
}

CASE(filtered_by_prctl)
{
    allow_filters_unseen();
    read_under(prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER, tight_filter()) == 0);
}

CASE(filtered_by_syscall)
{
    allow_filters_unseen();
    read_under(syscall(SYS_seccomp, (long)SECCOMP_SET_MODE_FILTER, 0L, tight_filter()) == 0);
}

CASE(filtered_by_assembly)
{
    const long filter = (long)tight_filter();
    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0);
    read_under(past_libc(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, filter) == 0);
}

CASE(filtered_unannounced)
{
    static const unsigned added[] = {SYS_statx, SYS_lseek, SYS_rt_sigprocmask, SYS_preadv};
    const long filter = (long)jail_of(false, added, COUNT_OF(added));
    read_every_way();
    allow_filters_unseen();
    read_under(past_libc(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, filter) == 0);
}

CASE(filtered_by_deep_binding)
{
    int (*libcs_own)(int, ...);
    REQUIRE((*(void **)&libcs_own = dlsym(dlopen("libm.so.6", RTLD_NOW | RTLD_DEEPBIND), "prctl")));
    allow_filters_unseen();
    read_under(libcs_own(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER, tight_filter()) == 0);
}

/* The filter arrives while the other thread is in a read. */
CASE(filtered_by_another_thread)
{
    const struct sock_fprog *const filter = tight_filter();
    volatile const char *const last = buffer + sizeof words - PIECE;
    pthread_t thread;
    allow_filters_unseen();
    REQUIRE(pthread_create(&thread, NULL, read_for_ever, NULL) == 0);
    while (!(last[0] | last[1] | last[2] | last[3]))
        continue;
    REQUIRE(syscall(SYS_seccomp, (long)SECCOMP_SET_MODE_FILTER, (long)SECCOMP_FILTER_FLAG_TSYNC,
                    filter) == 0);
    for (int i = 0; i < ROUNDS; i++)
        REQUIRE(pread(file, buffer, sizeof words, 0) == sizeof words);
    _exit(0);
}

int main(int argc, char **argv)
{
    for (uint32_t i = 0; i < COUNT_OF(words); i++)
        words[i] = i;
    char name[] = "guards.XXXXXX";
    REQUIRE((file = mkstemp(name)) >= 0 && unlink(name) == 0);
    REQUIRE(pwrite(file, words, sizeof words, 0) == sizeof words);
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 && (stream = fdopen(ends[0], "r")));
    REQUIRE((file_stream = fdopen(file, "r")));
    return run_case(argc, argv);
}
