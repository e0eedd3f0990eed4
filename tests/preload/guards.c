/* What a program may do around a large read. io.sh runs each case bare and under the io preload. */
#include "case.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>

enum { PIECE = 64 * KIB, PIECES = 128, ROUNDS = 30 };

/* Each word holds its own index. */
static uint32_t words[PIECES * PIECE / 4];
static char memory[2 * PIECE + PAGE] __attribute__((aligned(PAGE)));
static char *const buffer = memory + 16;
static int file, ends[2];
static FILE *stream;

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

static void full_pipe(void)
{
    int pipe_ends[2];
    REQUIRE(pipe2(pipe_ends, O_NONBLOCK) == 0);
    const ssize_t held = write(pipe_ends[1], words, sizeof words);
    REQUIRE(held > 0 && fcntl(pipe_ends[0], F_SETFL, 0) == 0);
    REQUIRE(read(pipe_ends[0], buffer, 2 * PIECE) == held && holds_start(buffer, (size_t)held));
}

static void wait_all(void)
{
    const pid_t child = fork();
    if (!child) {
        for (size_t sent = 0; sent < PIECE; sent += 1000, usleep(100))
            REQUIRE(write(ends[1], (char *)words + sent, 1000) == 1000);
        _exit(0);
    }
    REQUIRE(recv(ends[0], buffer, PIECE, MSG_WAITALL) == PIECE && holds_start(buffer, PIECE));
    await(child);
}

/* Blocks in read, recv or fread. Each has a size of its own, or the preload would back off. */
static void *block(void *round)
{
    const size_t size = PIECE - (uintptr_t)round;
    const long got = (uintptr_t)round % 3 == 0   ? read(ends[0], buffer, size)
                     : (uintptr_t)round % 3 == 1 ? recv(ends[0], buffer, size, 0)
                                                 : (long)fread(buffer, 1, size, stream) - 1;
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

static void interrupted(void)
{
    signal_often();
    for (uintptr_t round = 0; round < ROUNDS; round++)
        block((void *)round);
}

/* At its exit, a thread would run any clean-up that was left registered. */
static void jumped_out_of(void)
{
    signal_often();
    for (volatile uintptr_t round = 0; round < ROUNDS; round++)
        if (!sigsetjmp(escape, true))
            for (may_escape = true;;)
                block((void *)round);
    read_file_again();
    pthread_exit(NULL);
}

static void cancelled(void)
{
    for (uintptr_t round = 0; round < ROUNDS; round++) {
        pthread_t thread;
        void *result;
        REQUIRE(pthread_create(&thread, NULL, block, (void *)round) == 0);
        usleep(round % 2 * 1000);
        REQUIRE(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
        REQUIRE(result == PTHREAD_CANCELED && ftrylockfile(stream) == 0);
        funlockfile(stream);
    }
    read_file_again();
}

static void forked(void)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, block, NULL) == 0);
    usleep(1000);
    const pid_t child = fork();
    if (!child)
        read_file_again(), _exit(0);
    await(child);
}

static void shared_offset(void)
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
    REQUIRE(write(ends[1], words, 2 * PIECE) == 2 * PIECE);
    REQUIRE(read(file, buffer, PIECE) == PIECE && pread(file, buffer, PIECE, 0) == PIECE);
    REQUIRE(recv(ends[0], buffer, PIECE, 0) == PIECE && fread(buffer, 1, PIECE, stream) == PIECE);
}

static void small_stack(void)
{
    static char stack[16 * KIB];
    static ucontext_t here, there;
    read_every_way(); /* lazy binding needs more than we do */
    memset(stack, 0x5a, sizeof stack);
    getcontext(&there);
    there.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack}, there.uc_link = &here;
    makecontext(&there, read_every_way, 0);
    swapcontext(&here, &there);
    REQUIRE(strspn(stack, "\x5a") >= sizeof stack - 1536);
}

static void unmapped(void)
{
    char *const gone = mmap(NULL, 2 * PIECE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(write(ends[1], words, 1000) == 1000);
    REQUIRE(read(file, gone + 16, PIECE) == -1 && errno == EFAULT && !lseek(file, 0, SEEK_CUR));
    REQUIRE(pread(file, gone + 16, PIECE, 0) == -1 && errno == EFAULT);
    REQUIRE(recv(ends[0], gone + 16, PIECE, 0) == -1 && errno == EFAULT);
    /* Only the part that the data reaches need be there. */
    REQUIRE(mprotect(gone, PAGE, PROT_READ | PROT_WRITE) == 0);
    REQUIRE(read(ends[0], gone + 16, PIECE) == 1000 && holds_start(gone + 16, 1000));
}

/* Which buffers O_DIRECT takes depends on the disk, so this prints what happened. */
static void direct(void)
{
    fcntl(file, F_SETFL, O_DIRECT);
    for (size_t offset = 0; offset <= 16; offset += 4) {
        errno = 0;
        const ssize_t got = read(file, memory + offset, PIECE);
        const ssize_t got_at = pread(file, memory + offset, PIECE, 0);
        printf("%zd %zd %d %d\n", got, got_at, errno, holds_start(memory + offset, PIECE));
    }
}

/* A program that follows a file would be woken by its own read. */
static void watched(void)
{
    char path[32], event[PAGE];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    const int watcher = inotify_init1(IN_NONBLOCK);
    REQUIRE(inotify_add_watch(watcher, path, IN_ACCESS) >= 0 && lseek(file, 0, SEEK_END) > 0);
    REQUIRE(read(file, buffer, PIECE) == 0 && pread(file, buffer, PIECE, sizeof words) == 0);
    REQUIRE(read(watcher, event, sizeof event) == -1 && errno == EAGAIN);
}

/* The sixth argument comes on the stack, and fork returns twice. */
static void raw_calls(void)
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

#define ALLOW(call) \
    BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_##call, 0, 1), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)

/* Allows the calls that this makes and no other: brk, say, but not mmap. */
static void filtered(bool by_prctl)
{
    struct sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                                  ALLOW(read),
                                  ALLOW(pread64),
                                  ALLOW(recvfrom),
                                  ALLOW(write),
                                  ALLOW(brk),
                                  ALLOW(exit_group),
                                  BPF_STMT(BPF_RET, SECCOMP_RET_TRAP)};
    const struct sock_fprog filter = {COUNT_OF(rules), rules};
    read_every_way();
    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0);
    REQUIRE((by_prctl ? prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER, &filter)
                      : syscall(SYS_seccomp, (long)SECCOMP_SET_MODE_FILTER, 0L, &filter)) == 0);
    read_every_way();
    for (int i = 0; i < ROUNDS; i++) {
        static void *volatile blocks[ROUNDS];
        REQUIRE((blocks[i] = malloc(PIECE + 100)) && blocks[i]);
    }
    _exit(0);
}

static void filtered_by_prctl(void)
{
    filtered(true);
}

static void filtered_by_syscall(void)
{
    filtered(false);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        {"full_pipe", full_pipe},
        {"wait_all", wait_all},
        {"interrupted", interrupted},
        {"jumped_out_of", jumped_out_of},
        {"cancelled", cancelled},
        {"forked", forked},
        {"shared_offset", shared_offset},
        {"small_stack", small_stack},
        {"unmapped", unmapped},
        {"direct", direct},
        {"watched", watched},
        {"raw_calls", raw_calls},
        {"filtered_by_prctl", filtered_by_prctl},
        {"filtered_by_syscall", filtered_by_syscall},
    };
    for (uint32_t i = 0; i < COUNT_OF(words); i++)
        words[i] = i;
    char name[] = "guards.XXXXXX";
    REQUIRE((file = mkstemp(name)) >= 0 && unlink(name) == 0);
    REQUIRE(pwrite(file, words, sizeof words, 0) == sizeof words);
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 && (stream = fdopen(ends[0], "r")));
    return run_case(cases, COUNT_OF(cases), argc, argv);
}
