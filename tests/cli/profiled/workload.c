/* Programs whose right counts are known: `workload NAME [ARGUMENT...]`. Built with -O0
 * -fno-builtin, so that every call here is made, and from here. */
#include "../../preload/case.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>

void *__memcpy_chk(void *, const void *, size_t, size_t);
void *__memmove_chk(void *, const void *, size_t, size_t);
void *__mempcpy_chk(void *, const void *, size_t, size_t);
ssize_t __read_chk(int, void *, size_t, size_t);
ssize_t __pread_chk(int, void *, size_t, off_t, size_t);
ssize_t __pread64_chk(int, void *, size_t, off_t, size_t);
void *__memset_chk(void *, int, size_t, size_t);
size_t __fread_chk(void *, size_t, size_t, size_t, FILE *);
size_t __fread_unlocked_chk(void *, size_t, size_t, size_t, FILE *);

enum { THREADS = 4, REPEATS = 50000 };

static _Alignas(PAGE) char from[11 * MIB], to[11 * MIB];
static char **arguments;

static size_t number(int index)
{
    return strtoul(arguments[index], NULL, 0);
}

/* Exported with -rdynamic, so that the counts do not depend on this machine's glibc. */
const char *gnu_get_libc_version(void)
{
    const char *const version = getenv("POSE_AS_GLIBC");
    return version ? version : "2.36";
}

static void slow_copy(void)
{
    memcpy(to + 1, from, PAGE);
}

/* [SIZE DISTANCE TIMES]... */
CASE(copy)
{
    for (; *arguments; arguments += 3)
        for (size_t i = 0; i < number(2); i++)
            memcpy(to + number(1), from, number(0));
}

CASE(copy_forms)
{
    char *const dst = to + 16;
    from[PAGE - 1] = 'x';
    REQUIRE(memcpy(dst, from, PAGE) == dst && dst[PAGE - 1] == 'x');
    REQUIRE(memmove(dst, from, PAGE) == dst);
    REQUIRE(mempcpy(dst, from, PAGE) == dst + PAGE);
    REQUIRE(__mempcpy(dst, from, PAGE) == dst + PAGE);
    REQUIRE(__memcpy_chk(dst, from, PAGE, PAGE) == dst);
    REQUIRE(__memmove_chk(dst, from, PAGE, PAGE) == dst);
    REQUIRE(__mempcpy_chk(dst, from, PAGE, PAGE) == dst + PAGE);
    REQUIRE(memmove(from + 16, from, PAGE) && from[PAGE + 15] == 'x');
}

/* WHICH */
CASE(overflow)
{
    switch (number(0)) {
    case 0:
        __memcpy_chk(to, from, number(0) + 2, 1);
        break;
    case 1:
        __read_chk(0, to, 2, 1);
        break;
    default:
        __fread_chk(to, PAGE, (size_t)-1 / 2 + 1, 2, stdin);
    }
}

static int open_data(int flags)
{
    const int fd = open("data", flags);
    REQUIRE(fd >= 0);
    return fd;
}

CASE(slow_reads)
{
    for (int fd = open_data(O_RDONLY), i = 0; i < 500; i++)
        REQUIRE(pread(fd, to + 8, MIB / 4, 0) == MIB / 4);
}

/* BUFFER_OFFSET FILE_OFFSET: eleven calls of a page each. */
CASE(read_forms)
{
    char *const buffer = to + number(0);
    const off_t at = (off_t)number(1);
    const struct iovec piece = {buffer, PAGE};
    const int fd = open_data(O_RDONLY);
    lseek(fd, at, SEEK_SET);
    REQUIRE(read(fd, buffer, PAGE) + __read_chk(fd, buffer, PAGE, PAGE) + readv(fd, &piece, 1) +
                preadv2(fd, &piece, 1, -1, 0) ==
            4 * PAGE);
    REQUIRE(lseek(fd, 0, SEEK_CUR) == at + 4 * PAGE);
    lseek(fd, 1000, SEEK_SET);
    REQUIRE(pread(fd, buffer, PAGE, at) + pread64(fd, buffer, PAGE, at) +
                __pread_chk(fd, buffer, PAGE, at, PAGE) +
                __pread64_chk(fd, buffer, PAGE, at, PAGE) + preadv(fd, &piece, 1, at) +
                preadv64(fd, &piece, 1, at) + preadv64v2(fd, &piece, 1, at, 0) ==
            7 * PAGE);
}

/* BUFFER_OFFSET FILE_OFFSET: eight calls of a page each. */
CASE(write_forms)
{
    char *const buffer = from + number(0);
    const off_t at = (off_t)number(1);
    const struct iovec piece = {buffer, PAGE};
    const int fd = open_data(O_WRONLY), appending = open_data(O_WRONLY | O_APPEND);
    REQUIRE(ftruncate(fd, at) == 0);
    REQUIRE(write(appending, buffer, PAGE) + writev(appending, &piece, 1) +
                pwrite(fd, buffer, PAGE, at) + pwrite64(fd, buffer, PAGE, at) +
                pwritev(fd, &piece, 1, at) + pwritev64(fd, &piece, 1, at) +
                pwritev2(fd, &piece, 1, at, 0) + pwritev64v2(fd, &piece, 1, at, 0) ==
            8 * PAGE);
}

/* The second and fourth pieces are at distance 16, and the file ends 50 bytes into the fourth. */
CASE(pieces)
{
    const struct iovec list[] = {{to, 100}, {to + 116, 200}, {to, 300}, {to + 616, 400}};
    const int fd = open_data(O_RDWR);
    REQUIRE(ftruncate(fd, 650) == 0 && readv(fd, list, 4) == 650);
}

/* FIRST SIZE: of fread's two calls, the second lands at distance 16. The file ends mid-page. */
CASE(read_stream)
{
    REQUIRE(truncate("data", 101000) == 0);
    FILE *const file = fopen("data", "r");
    setvbuf(file, from, _IOFBF, PAGE);
    REQUIRE(fread(to, 1, number(0), file) == number(0));
    printf("%zu\n", fread(to + 16 + number(0), 1000, number(1) / 1000, file));
}

/* FIRST SIZE: likewise. */
CASE(write_stream)
{
    FILE *const file = fopen("data", "w");
    setvbuf(file, to, _IOFBF, PAGE);
    REQUIRE(fwrite(from, 1, number(0), file) == number(0));
    REQUIRE(fwrite_unlocked(from + PAGE - 16 + number(0), number(1), 1, file) == 1);
    REQUIRE(fclose(file) == 0);
}

CASE(stream_forms)
{
    FILE *const file = fopen("data", "r"), *const memory = fmemopen(from, MIB, "r");
    REQUIRE(fread_unlocked(to + 16, MIB / 4, 1, file) &&
            __fread_chk(to + 16, MIB, MIB / 4, 1, file) &&
            __fread_unlocked_chk(to + 16, MIB, MIB / 4, 1, file));
    errno = EDOM;
    REQUIRE(fread(to + 16, MIB, 1, memory) == 1 && errno == EDOM);
    REQUIRE(fread(to, 0, 5, file) == 0 && fread(to, 5, 0, file) == 0);
}

CASE(errors)
{
    int ends[2];
    REQUIRE(errno == 0 && !dlerror() && pipe(ends) == 0);
    errno = EDOM;
    slow_copy();
    REQUIRE(write(ends[1], from + 1, 100) == 100 && read(ends[0], to + 1, 100) == 100);
    REQUIRE(errno == EDOM);
    REQUIRE(read(-1, to, 1) == -1 && errno == EBADF);
    REQUIRE(pread(ends[0], to, 1, 0) == -1 && errno == ESPIPE);
    REQUIRE(writev(ends[1], (void *)(uintptr_t)number(0), 1) == -1 && errno == EFAULT);
}

static char *map_fresh(size_t size)
{
    char *const block =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(block != MAP_FAILED);
    madvise(block, size, MADV_NOHUGEPAGE);
    return block;
}

/* Each writer, first into fresh memory and then again. "data" has 2 MiB. */
CASE(fresh_forms)
{
    char *const block = map_fresh(64 * MIB);
    const int fd = open_data(O_RDONLY);
    FILE *const file = fopen("data", "r");
    for (size_t at = 0; at <= MIB; at += PAGE)
        from[at] = 1;
    for (int pass = 0; pass < 2; pass++) {
        memcpy(block, from, MIB);
        REQUIRE(memset(block + 2 * MIB, 7, MIB) == block + 2 * MIB && block[3 * MIB - 1] == 7);
        __memset_chk(block + 3 * MIB, 7, 2 * MIB, 2 * MIB);
        REQUIRE(lseek(fd, 0, SEEK_SET) == 0 && read(fd, block + 8 * MIB, 32 * MIB) == 2 * MIB);
        REQUIRE(pread(fd, block + 6 * MIB, 32 * MIB, MIB) == MIB);
        rewind(file);
        REQUIRE(fread(block + 12 * MIB, 1, 32 * MIB, file) == 2 * MIB);
    }
}

static void *filled(char *block, size_t size, size_t step)
{
    REQUIRE(block);
    for (size_t at = 0; at < size; at += step)
        block[at] = 1;
    return block;
}

/* These take 32 MiB in different ways. */
CASE(small_blocks)
{
    for (int i = 0; i < 32 << 10; i++)
        filled(malloc(1000), 1000, 500);
}

static void *take_small_blocks(void *unused)
{
    small_blocks();
    return unused;
}

CASE(in_a_thread)
{
    pthread_t thread;
    REQUIRE(!pthread_create(&thread, NULL, take_small_blocks, NULL) && !pthread_join(thread, NULL));
}

CASE(every_allocator)
{
    void *block;
    REQUIRE(posix_memalign(&block, 64, 8 * MIB) == 0);
    filled(block, 8 * MIB, PAGE);
    filled(aligned_alloc(PAGE, 8 * MIB), 8 * MIB, PAGE);
    filled(realloc(filled(calloc(4, MIB), 4 * MIB, PAGE), 16 * MIB), 16 * MIB, PAGE);
}

CASE(sparse_table)
{
    free(filled(malloc(512 * MIB), 512 * MIB, 16 * PAGE));
}

CASE(own_mapping)
{
    filled(map_fresh(32 * MIB), 32 * MIB, PAGE);
}

CASE(one_large_fill)
{
    memset(map_fresh(32 * MIB), 1, 32 * MIB);
}

/* PROGRAM [ARGUMENT...] */
CASE(without_huge_pages)
{
    REQUIRE(prctl(PR_SET_THP_DISABLE, 1L, 0L, 0L, 0L) == 0 && execv(*arguments, arguments) == 0);
}

/* Six programs, each of which is started by another function. */
CASE(launch)
{
    pid_t pid;
    char **const argv = arguments + 5;
    posix_spawn(&pid, arguments[0], NULL, NULL, argv, environ);
    posix_spawnp(&pid, arguments[1], NULL, NULL, argv, environ);
    if (fork() == 0)
        _exit(execv(arguments[2], argv));
    if (fork() == 0)
        _exit(execvp(arguments[3], argv));
    if (fork() == 0)
        _exit(execve(arguments[4], argv, environ));
    if (fork() == 0)
        _exit(execvpe(arguments[5], argv, environ));
    while (wait(NULL) > 0)
        continue;
}

/* PROGRAM [ARGUMENT...]: its stdout and stderr are a pipe that nobody reads. */
CASE(into_a_closed_pipe)
{
    int ends[2];
    REQUIRE(pipe(ends) == 0 && close(ends[0]) == 0 && signal(SIGPIPE, SIG_DFL) != SIG_ERR);
    REQUIRE(dup2(ends[1], 1) == 1 && dup2(ends[1], 2) == 2 && execv(*arguments, arguments) == 0);
}

static void *copy_often(void *unused)
{
    for (int i = 0; i < REPEATS; i++)
        memcpy(&unused, from, sizeof unused);
    slow_copy();
    return NULL;
}

static void *read_for_ever(void *fd)
{
    REQUIRE(read(*(int *)fd, to, 1) == -2);
    return NULL;
}

CASE(threads)
{
    pthread_t thread[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&thread[i], NULL, copy_often, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(thread[i], NULL);

    int ends[2];
    REQUIRE(pipe(ends) == 0 && pthread_create(thread, NULL, read_for_ever, ends) == 0);
    REQUIRE(pthread_cancel(*thread) == 0 && pthread_join(*thread, NULL) == 0);
}

/* One slow copy before the forks, and one in each child, which ends its own way. */
CASE(children)
{
    slow_copy();
    for (int way = 0; way < 3; way++) {
        if (fork()) {
            wait(NULL);
            continue;
        }
        slow_copy();
        if (way == 1)
            raise(SIGKILL);
        if (way == 2)
            execl("/proc/self/exe", "workload", "copy", "4096", "1", "1", NULL);
        _exit(0);
    }
}

static volatile sig_atomic_t handled;

static void handle(int signal)
{
    (void)signal;
    slow_copy();
    handled++;
}

/* Prints how many slow copies it made. */
CASE(signals)
{
    long made = 0;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = handle}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    for (; handled < 200; made++)
        slow_copy();
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    printf("%ld\n", made + handled);
}

/* Prints a line for each SIGTERM, until SIGUSR1. Creates "ready" once it can. */
CASE(await_signals)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGTERM);
    sigaddset(&set, SIGUSR1);
    sigprocmask(SIG_BLOCK, &set, NULL);
    alarm(120);
    close(creat("ready", 0600));
    for (int received; sigwait(&set, &received) == 0 && received == SIGTERM;)
        dprintf(STDOUT_FILENO, "term\n");
}

/* LIBRARY */
CASE(plugin)
{
    void *const library = dlopen(arguments[0], RTLD_NOW);
    REQUIRE(library);
    __extension__((void (*)(char *, char *))dlsym(library, "plugin_copy"))(to + 1, from);
    dlclose(library);
}

int main(int argc, char **argv)
{
    arguments = argv + 2;
    return run_case(argc, argv);
}
