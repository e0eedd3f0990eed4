/* `twins SEED TRIALS`, under the io preload. Each trial makes two descriptors with the same
 * contents, and makes the same calls on one through the preload and on the other through libc
 * itself. Nothing may differ: the count, errno, any byte of memory, the offset, the stream's state
 * or the inotify events. Several threads do so at once, under a hail of signals whose handler reads
 * too. */
#include "calls.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>

enum { THREADS = 3, STEPS = 8, STEER_MIN = 64 * KIB, READ_MAX = 160 * KIB, NOISE_SIZE = 512 * KIB };
enum { MEMORY_SIZE = READ_MAX + 3 * PAGE, UNTOUCHED = 0xa5 };

enum kind {
    KIND_PIPE,
    KIND_PACKET_PIPE,
    KIND_FIFO,
    KIND_STREAM,
    KIND_DATAGRAMS,
    KIND_PACKETS,
    KIND_TCP,
    KIND_TERMINAL,
    KIND_COUNTER,
    KIND_ODD,
    KIND_ODD_FILE,
    KIND_MEMORY_FILE,
    KIND_FILE, /* and all above it */
    KIND_DRAWS = 2 * KIND_FILE,
};

static char noise[NOISE_SIZE];
static int noise_fd;
static void *libc;
static unsigned long trials;

struct twin {
    void *library;
    int fd, writer;
    int watcher;
    FILE *stream;
    uint64_t random; /* the same in both, so that both meet the same fate */
    char *memory;    /* shared by both, and followed by a forbidden page */
};

static size_t below(uint64_t *random, size_t limit)
{
    *random = *random * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*random >> 33) % limit;
}

/* Favours whole pages, the preload's threshold, and the edges of its pieces. */
static size_t some_size(uint64_t *random, size_t limit)
{
    switch (below(random, 6)) {
    case 0:
        return below(random, 300);
    case 1:
        return STEER_MIN - 2 + below(random, 4);
    case 2:
        return below(random, limit);
    default:
        return below(random, limit / PAGE) * PAGE;
    }
}

static void connect_over_loopback(int ends[2])
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    const int listener = socket(AF_INET, SOCK_STREAM, 0);
    REQUIRE(bind(listener, (void *)&address, size) == 0 && listen(listener, 1) == 0);
    REQUIRE(getsockname(listener, (void *)&address, &size) == 0);
    ends[1] = socket(AF_INET, SOCK_STREAM, 0);
    REQUIRE(connect(ends[1], (void *)&address, size) == 0);
    REQUIRE((ends[0] = accept4(listener, NULL, NULL, SOCK_NONBLOCK)) >= 0);
    close(listener);
}

static void open_fifo(int ends[2])
{
    char name[32];
    snprintf(name, sizeof name, "fifo.%ld", syscall(SYS_gettid));
    REQUIRE(mkfifo(name, 0600) == 0);
    ends[0] = open(name, O_RDONLY | O_NONBLOCK);
    ends[1] = open(name, O_WRONLY | O_NONBLOCK);
    REQUIRE(unlink(name) == 0);
}

/* Fills a pipe or a socket with a few messages, and waits until they have arrived. */
static void open_channel(struct twin *twin, enum kind kind)
{
    static const int types[] = {[KIND_STREAM] = SOCK_STREAM,
                                [KIND_DATAGRAMS] = SOCK_DGRAM,
                                [KIND_PACKETS] = SOCK_SEQPACKET};
    int ends[2];
    if (kind == KIND_TCP)
        connect_over_loopback(ends);
    else if (kind == KIND_FIFO)
        open_fifo(ends);
    else if (kind <= KIND_PACKET_PIPE)
        REQUIRE(pipe2(ends, O_NONBLOCK | (kind == KIND_PIPE ? 0 : O_DIRECT)) == 0);
    else
        REQUIRE(socketpair(AF_UNIX, types[kind] | SOCK_NONBLOCK, 0, ends) == 0);
    twin->fd = ends[0], twin->writer = ends[1];
    ssize_t sent = 0;
    for (size_t left = kind == KIND_TCP ? 1 : below(&twin->random, 5); left; left--) {
        const size_t size = some_size(&twin->random, kind == KIND_TCP ? 30 * KIB : 70 * KIB);
        sent = write(ends[1], noise + below(&twin->random, PAGE), size);
    }
    for (int arrived = 0; kind == KIND_TCP && arrived < sent; sched_yield())
        REQUIRE(ioctl(ends[0], FIONREAD, &arrived) == 0);
    if (kind < KIND_TCP && below(&twin->random, 2))
        close(twin->writer), twin->writer = -1;
}

/* It holds two lines, and a read gives one. */
static void open_terminal(struct twin *twin)
{
    static const char lines[] = "one\ntwo\n";
    char name[64];
    twin->writer = posix_openpt(O_RDWR | O_NOCTTY);
    REQUIRE(unlockpt(twin->writer) == 0 && ptsname_r(twin->writer, name, sizeof name) == 0);
    twin->fd = open(name, O_RDONLY | O_NOCTTY | O_NONBLOCK);
    REQUIRE(write(twin->writer, lines, strlen(lines)) > 0);
    for (int arrived = 0; (size_t)arrived < strlen(lines); sched_yield())
        REQUIRE(ioctl(twin->fd, FIONREAD, &arrived) == 0);
}

static int file_of(size_t size, bool in_memory)
{
    char disk[] = "twin.XXXXXX", memory[] = "/dev/shm/twin.XXXXXX";
    char *const name = in_memory ? memory : disk;
    const int fd = mkstemp(name);
    REQUIRE(fd >= 0 && unlink(name) == 0 && pwrite(fd, noise, size, 0) == (ssize_t)size);
    return fd;
}

/* A file that cannot be read, or not through the page cache; with a hole at its end. */
static int odd_file(uint64_t *random)
{
    static const int flags[] = {O_RDONLY | O_DIRECT, O_RDWR | O_DIRECT, O_WRONLY, O_PATH};
    const int first = file_of(below(random, 2) * STEER_MIN, false);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", first);
    const int fd = open(path, flags[below(random, COUNT_OF(flags))]);
    REQUIRE(ftruncate(first, NOISE_SIZE) == 0);
    return fd < 0 ? first : (close(first), fd); /* not every file system takes O_DIRECT */
}

static void open_twin(struct twin *twin)
{
    /* Not /dev/zero, whose count depends on when a signal comes. */
    static const char *const odd[] = {"/dev/null", "/proc/version", "/proc/sys/kernel/ostype", "/",
                                      "/sys/devices/system/cpu/possible"};
    uint64_t *const random = &twin->random;
    const enum kind kind = (enum kind)below(random, KIND_DRAWS);
    twin->writer = -1;
    if (kind >= KIND_MEMORY_FILE) {
        twin->fd = file_of(some_size(random, NOISE_SIZE), kind == KIND_MEMORY_FILE);
        lseek(twin->fd, below(random, 4) ? 0 : (off_t)some_size(random, 64 * KIB), SEEK_SET);
    } else if (kind == KIND_ODD_FILE) {
        twin->fd = odd_file(random);
    } else if (kind == KIND_ODD) {
        twin->fd = open(odd[below(random, COUNT_OF(odd))], O_RDONLY);
    } else if (kind == KIND_COUNTER) {
        twin->fd = eventfd(7, EFD_NONBLOCK);
    } else if (kind == KIND_TERMINAL) {
        open_terminal(twin);
    } else {
        open_channel(twin, kind);
    }
    REQUIRE(twin->fd >= 0);
    if (kind <= KIND_FIFO || kind >= KIND_ODD_FILE) { /* the others' inodes may be shared */
        char path[32];
        snprintf(path, sizeof path, "/proc/self/fd/%d", twin->fd);
        inotify_add_watch(twin->watcher, path, IN_ACCESS);
    }
    static const char *const modes[] = {"r", "r+", "r+", "rm"};
    twin->stream = fdopen(twin->fd, modes[kind >= KIND_FILE ? below(random, COUNT_OF(modes)) : 0]);
}

static long count_accesses(int watcher)
{
    long count = 0;
    for (struct inotify_event event; syscall(SYS_read, (long)watcher, &event, sizeof event) > 0;)
        count += (event.mask & IN_ACCESS) != 0;
    return count;
}

/* The other things that a program does to a stream between its reads. */
static long disturb(FILE *stream, uint64_t *random)
{
    switch (below(random, 12)) {
    case 0:
        return ungetc(getc(stream), stream);
    case 1:
        return getc(stream) == EOF ? 0 : ungetc('x', stream);
    case 2:
        return fseek(stream, (long)some_size(random, 64 * KIB), SEEK_SET);
    case 3:
        return fseek(stream, -(long)below(random, PAGE), SEEK_CUR) + getc(stream);
    case 4:
        return fseek(stream, 0, SEEK_CUR) ? 0 : fputs("written", stream) + fflush(stream);
    case 5:
        return ftell(stream);
    default:
        clearerr(stream);
        return 0;
    }
}

struct outcome {
    long disturbed, result, error, offset, accesses, at_end, failed;
};

/* Now and then, makes the length absurd or a page of the buffer unwritable. Returns that page. */
static char *spoil(struct call *call, char *memory, uint64_t *random)
{
    const size_t size = call->size;
    const size_t to_the_top = (1UL << 47) - PAGE - (uintptr_t)call->buffer; /* of user space */
    const size_t sizes[] = {3UL << 30,    to_the_top,       to_the_top + 1,
                            SIZE_MAX / 2, SIZE_MAX / 2 + 1, SIZE_MAX};
    if (!below(random, 6))
        call->size = call->room = sizes[below(random, COUNT_OF(sizes))];
    if (below(random, 3))
        return NULL;
    /* Often among the first pages, or the last. */
    const size_t last = ((size_t)(call->buffer - memory) + size) / PAGE;
    const size_t choices[] = {1 + below(random, 2), last, below(random, last + 1)};
    char *const page = memory + PAGE * choices[below(random, COUNT_OF(choices))];
    REQUIRE(mprotect(page, PAGE, below(random, 2) ? PROT_NONE : PROT_READ) == 0);
    return page;
}

static struct outcome step(struct twin *twin, bool as_stream)
{
    uint64_t *const random = &twin->random;
    struct outcome outcome = {.disturbed = as_stream ? disturb(twin->stream, random) : 0};
    struct call call = {.fd = twin->fd, .stream = twin->stream};
    do
        call.function = &functions[below(random, COUNT_OF(functions))];
    while ((call.function->family == FREAD) != as_stream);
    call.size = call.room = some_size(random, READ_MAX);
    call.item = below(random, 3) ? 1 : 1 + below(random, 5000);
    call.offset = below(random, 20) ? (off_t)some_size(random, NOISE_SIZE) : -PAGE;

    /* Mostly in the window, or at its edges. */
    if (!as_stream && below(random, 2))
        lseek(twin->fd, (off_t)below(random, 4) * PAGE, SEEK_SET);
    const off_t source = call.function->family == PREAD ? call.offset
                         : below(random, 2)             ? 0
                         : as_stream ? twin->stream->_IO_read_ptr - twin->stream->_IO_read_base
                                     : lseek(twin->fd, 0, SEEK_CUR);
    const size_t distance = below(random, 8) ? below(random, 34) : below(random, PAGE);
    call.buffer = twin->memory + PAGE + ((size_t)source + distance) % PAGE;

    memset(twin->memory, UNTOUCHED, MEMORY_SIZE);
    char *const spoilt = as_stream ? NULL : spoil(&call, twin->memory, random);
    errno = EDOM;
    outcome.result = perform(twin->library, &call);
    outcome.error = errno;
    REQUIRE(!spoilt || mprotect(spoilt, PAGE, PROT_READ | PROT_WRITE) == 0);
    outcome.offset = lseek(twin->fd, 0, SEEK_CUR);
    outcome.accesses = count_accesses(twin->watcher);
    if (as_stream)
        outcome.at_end = feof(twin->stream), outcome.failed = ferror(twin->stream);
    return outcome;
}

static void try_seed(struct twin twins[2], char *our_memory, uint64_t seed)
{
    static const size_t buffer_sizes[] = {1, 100, 1000, 32 * KIB};
    char buffers[2][32 * KIB];
    for (int i = 0; i < 2; i++) {
        twins[i].random = seed * 0x9e3779b97f4a7c15U;
        open_twin(&twins[i]);
        const size_t choice = below(&twins[i].random, 4 * COUNT_OF(buffer_sizes));
        if (twins[i].stream && choice < COUNT_OF(buffer_sizes))
            setvbuf(twins[i].stream, buffers[i], choice ? _IOFBF : _IONBF, buffer_sizes[choice]);
    }
    const bool as_stream = seed % 3 == 0 && twins[0].stream;
    for (int steps = 0; steps < STEPS; steps++) {
        const struct outcome ours = step(&twins[0], as_stream);
        memcpy(our_memory, twins[0].memory, MEMORY_SIZE);
        const struct outcome bare = step(&twins[1], as_stream);
        if (memcmp(&ours, &bare, sizeof ours) != 0 ||
            memcmp(our_memory, twins[1].memory, MEMORY_SIZE) != 0) {
            fprintf(stderr, "seed %lu, step %d: %ld with errno %ld; libc gives %ld with %ld\n",
                    seed, steps, ours.result, ours.error, bare.result, bare.error);
            _exit(1);
        }
    }
    for (int i = 0; i < 2; i++) {
        twins[i].stream ? fclose(twins[i].stream) : close(twins[i].fd);
        close(twins[i].writer);
    }
}

static void *try_seeds(void *first)
{
    char *const our_memory = mmap(NULL, 2 * MEMORY_SIZE + PAGE, PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *const memory = our_memory + MEMORY_SIZE;
    REQUIRE(mprotect(memory + MEMORY_SIZE, PAGE, PROT_NONE) == 0);
    struct twin twins[2] = {{.library = RTLD_DEFAULT, .memory = memory},
                            {.library = libc, .memory = memory}};
    for (int i = 0; i < 2; i++)
        REQUIRE((twins[i].watcher = inotify_init1(IN_NONBLOCK)) >= 0);
    for (unsigned long i = 0; i < trials; i++)
        try_seed(twins, our_memory, (uintptr_t)first + i);
    return NULL;
}

/* Each signal arms the next, so that a slow machine still gets on. */
static void arm(void)
{
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {.tv_usec = 1000}}, NULL);
}

static void read_in_handler(int signal __attribute__((unused)))
{
    enum { SIZE = STEER_MIN };
    const int saved_errno = errno;
    char memory[SIZE + PAGE];
    char *const buffer = memory + (8 - (uintptr_t)memory) % PAGE;
    REQUIRE(pread(noise_fd, buffer, SIZE, 0) == SIZE && memcmp(buffer, noise, SIZE) == 0);
    arm();
    errno = saved_errno;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 3 && (libc = dlopen("libc.so.6", RTLD_NOW)));
    REQUIRE(dlsym(libc, "read") != dlsym(RTLD_DEFAULT, "read"));
    const unsigned long seed = strtoul(argv[1], NULL, 0);
    trials = strtoul(argv[2], NULL, 0);
    uint64_t random = 1;
    for (size_t i = 0; i < NOISE_SIZE; i++)
        noise[i] = (char)below(&random, 256);
    noise_fd = file_of(NOISE_SIZE, false);

    struct sigaction action = {.sa_handler = read_in_handler, .sa_flags = SA_RESTART};
    sigaction(SIGALRM, &action, NULL);
    arm();
    pthread_t threads[THREADS];
    for (size_t i = 1; i < THREADS; i++)
        REQUIRE(pthread_create(&threads[i], NULL, try_seeds, (void *)(seed + i * trials)) == 0);
    try_seeds((void *)seed);
    sigaddset(&action.sa_mask, SIGALRM);
    pthread_sigmask(SIG_BLOCK, &action.sa_mask, NULL);
    for (size_t i = 1; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
