#include "tests/io/placed.h"

#include <pthread.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/time.h>

static char content[(5 << 20) + 1];

static void do_nothing(int signal __attribute__((unused)))
{
}

static int set_up(void **state __attribute__((unused)))
{
    for (size_t i = 0; i < sizeof content; i++)
        content[i] = (char)(i % 251 + i / 4096);
    signal(SIGPIPE, SIG_IGN);
    return sigaction(SIGUSR1, &(struct sigaction){.sa_handler = do_nothing}, NULL);
}

static int file_of(size_t size)
{
    const int fd = memfd_create("content", 0);
    assert_int_equal(pwrite(fd, content, size, 0), size);
    return fd;
}

static char *path_of(int fd)
{
    static char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    return path;
}

/* A socket's kind is its type. */
enum { A_FILE = -3, A_PIPE, A_PIPE_OF_PACKETS };

struct feed {
    int kind, ends[2];
    size_t size;
    pthread_t reader, writer;
};

/* In pieces of any length, some of them after a pause and a signal. A pipe goes back and forth
 * between packets and plain bytes, and a connection has empty records too. */
static void *write_content(void *argument)
{
    const struct feed *const feed = argument;
    const int fd = feed->ends[1];
    uint64_t seed = feed->size;
    ssize_t written = 0;
    for (size_t at = 0; at < feed->size && written >= 0; at += (size_t)written) {
        const size_t length = 1 + random_below(&seed, smaller(feed->size - at, 70000));
        if (at < 100 && usleep(500) == 0)
            pthread_kill(feed->reader, SIGUSR1);
        if (feed->kind == A_PIPE_OF_PACKETS)
            fcntl(fd, F_SETFL, length % 2 ? O_DIRECT : 0);
        written =
            write(fd, content + at, feed->kind == SOCK_SEQPACKET && length % 3 == 0 ? 0 : length);
    }
    if (feed->kind == SOCK_DGRAM)
        send(fd, "", 0, 0);
    close(fd);
    return NULL;
}

static void *read_kind(int kind, int flags, size_t size, smartcopy_arena *arena, size_t limit,
                       size_t *got)
{
    struct feed feed = {.kind = kind, .size = size, .reader = pthread_self()};
    if (kind == A_FILE) {
        feed.ends[0] = file_of(size);
    } else {
        assert_int_equal(kind < 0 ? pipe(feed.ends) : socketpair(AF_UNIX, kind, 0, feed.ends), 0);
        assert_int_equal(pthread_create(&feed.writer, NULL, write_content, &feed), 0);
    }
    const int fd = feed.ends[0];
    fcntl(fd, F_SETFL, flags);
    void *const data =
        arena ? smartcopy_read_fd_in(arena, fd, limit, got) : smartcopy_read_fd(fd, limit, got);
    const int error = errno;
    assert_int_equal(close(fd), 0);
    if (kind != A_FILE)
        pthread_join(feed.writer, NULL);
    errno = error;
    return data;
}

static void assert_content(const char *data, size_t size, size_t offset, size_t expected_size)
{
    assert_true(is_placed(data, offset));
    assert_int_equal(size, expected_size);
    assert_int_equal(memcmp(data, content + offset, size), 0);
    assert_memory_equal(data + size, (char[SMARTCOPY_IO_PADDING]){0}, SMARTCOPY_IO_PADDING);
}

static void assert_reads(int fd, size_t offset, size_t expected_size)
{
    size_t size = 1;
    char *const data = smartcopy_read_fd(fd, expected_size, &size);
    assert_content(data, size, offset, expected_size);
    smartcopy_io_free(data);
}

static void check_kind(int kind, int flags, size_t size)
{
    size_t got = 1;
    char *data = read_kind(kind, flags, size, NULL, SIZE_MAX, &got);
    assert_content(data, got, 0, size);
    smartcopy_io_free(data);

    smartcopy_arena arena = SMARTCOPY_ARENA_INIT;
    memset(smartcopy_arena_alloc(&arena, 100000, 1), 0xff, 100000); /* no padding by luck */
    smartcopy_arena_reset(&arena);
    data = read_kind(kind, flags, size, &arena, size, &got);
    const size_t used = smartcopy_arena_bytes_used(&arena);
    assert_in_range(used, size, 2 * size + 2 * KIB);
    if (size)
        assert_fails(read_kind(kind, flags, size, &arena, size - 1, NULL), EFBIG);
    assert_int_equal(smartcopy_arena_bytes_used(&arena), used);
    assert_content(data, got, 0, size);
    smartcopy_arena_destroy(&arena);
}

TEST(every_kind_of_source_is_read_whole_up_to_an_exact_limit_blocking_or_not)
{
    static const int kinds[] = {A_FILE,      A_PIPE,         A_PIPE_OF_PACKETS,
                                SOCK_STREAM, SOCK_SEQPACKET, SOCK_DGRAM};
    static const size_t sizes[] = {0, 1, 100, 4096, 4097, MIB, sizeof content};
    for (size_t k = 0; k < COUNT_OF(kinds); k++)
        for (size_t i = 0; i < COUNT_OF(sizes); i++)
            check_kind(kinds[k], i % 2 ? O_NONBLOCK : 0, sizes[i]);
}

TEST(an_empty_datagram_is_the_end_only_if_none_waits_behind_it)
{
    int ends[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends), 0);
    for (size_t i = 0; i < 4; i++)
        assert_true(send(ends[1], content + 5 * (i / 2), i % 2 ? 0 : 5, 0) >= 0);
    assert_reads(ends[0], 0, 10);
}

static void check_positions(int fd, size_t size)
{
    const size_t positions[] = {0, 1, 4096, 70001, size, size + 1000};
    for (size_t i = 0; i < COUNT_OF(positions); i++) {
        lseek(fd, (off_t)positions[i], SEEK_SET);
        assert_reads(fd, positions[i], size - smaller(positions[i], size));
        assert_int_equal(lseek(fd, 0, SEEK_CUR), larger(size, positions[i]));
    }
}

TEST(a_descriptor_is_read_from_its_position_also_with_o_direct)
{
    const size_t size = 3 * MIB - 7;
    check_positions(file_of(size), size);
    const int fd = open(".", O_TMPFILE | O_RDWR, 0600);
    if (fd < 0 || write(fd, content, size) < 0 || fcntl(fd, F_SETFL, O_DIRECT) != 0)
        SKIP("this file system has no O_DIRECT");
    check_positions(fd, size);
    assert_true(fcntl(fd, F_GETFL) & O_DIRECT);
}

TEST(a_pseudo_terminal_ends_when_its_other_side_closes)
{
    const int master = posix_openpt(O_RDWR | O_NOCTTY);
    if (master < 0 || unlockpt(master) != 0)
        SKIP("there are no pseudo-terminals");
    const int other_side = open(ptsname(master), O_WRONLY | O_NOCTTY);
    assert_int_equal(write(other_side, content, '\t'), '\t'); /* it changes tabs and newlines */
    close(other_side);
    assert_reads(master, 0, '\t');
}

TEST(the_files_of_linux_are_read_whatever_size_they_claim_or_mind)
{
    char *text = smartcopy_read_file("/proc/self/smaps", NULL); /* claims none */
    assert_true(text && strlen(text) > 4096 && text[strlen(text) - 1] == '\n');
    smartcopy_io_free(text);

    const int page = open("/sys/devices/system/cpu/kernel_max", O_RDONLY);
    const int records = open("/proc/self/pagemap", O_RDONLY);
    if (page < 0 || records < 0)
        SKIP("/sys or /proc/self/pagemap is missing");
    text = smartcopy_read_fd(page, 16, NULL);
    assert_true(text && strchr(text, '\n'));
    smartcopy_io_free(text);
    for (size_t limit = 0; limit < 200000; limit = 5 * limit + 1)
        assert_fails(smartcopy_read_fd(records, limit, NULL), EFBIG);
}

TEST(a_failure_names_its_cause_and_leaves_no_descriptor)
{
    int ends[2];
    const struct timeval patience = {0, 1000};
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    assert_int_equal(setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience), 0);
    const int vast = file_of(0), next_fd = lowest_free_fd();
    assert_int_equal(ftruncate(vast, (off_t)1 << 40), 0);
    size_t size = 7;
    assert_fails(smartcopy_read_fd(ends[0], SIZE_MAX, &size), EAGAIN);
    assert_fails(smartcopy_read_fd(vast, GIB, &size), EFBIG);
    assert_int_equal(lseek(vast, 0, SEEK_CUR), 0);
    assert_fails(smartcopy_read_file("/nonexistent/file", &size), ENOENT);
    assert_fails(smartcopy_read_file("/", &size), EISDIR);
    assert_fails(smartcopy_read_fd(-1, SIZE_MAX, &size), EBADF);
    assert_int_equal(size, 7);
    assert_int_equal(lowest_free_fd(), next_fd);
}

TEST(an_arena_keeps_little_of_short_inputs_and_nothing_of_an_endless_one)
{
    enum { ROUNDS = 50, MOST_EACH = 300 };
    smartcopy_arena arena;
    smartcopy_arena_init(&arena, &(smartcopy_arena_options){.limit = 4 * MIB});
    for (int round = 0; round < ROUNDS; round++) {
        assert_non_null(read_kind(A_PIPE, 0, 1, &arena, SIZE_MAX, NULL));
        assert_non_null(smartcopy_read_file_in(&arena, "/dev/null", NULL));
        assert_non_null(smartcopy_read_file_in(&arena, "/proc/sys/kernel/ostype", NULL));
    }
    assert_fails(smartcopy_read_file_in(&arena, "/dev/zero", NULL), ENOMEM);
    assert_in_range(smartcopy_arena_bytes_used(&arena), 1, 3 * ROUNDS * MOST_EACH);
    assert_true(smartcopy_arena_bytes_held(&arena) < MIB);
    smartcopy_arena_destroy(&arena);
}

TEST(a_stream_may_fill_nearly_all_that_a_limit_leaves)
{
    smartcopy_arena arena;
    smartcopy_arena_init(&arena, &(smartcopy_arena_options){.limit = 6 * MIB});
    size_t size = 0;
    const char *const data = read_kind(A_PIPE, 0, sizeof content, &arena, SIZE_MAX, &size);
    assert_content(data, size, 0, sizeof content);
    smartcopy_arena_destroy(&arena);
}

static jmp_buf way_out;

static int leave_by_longjmp(void *context __attribute__((unused)),
                            smartcopy_arena *arena __attribute__((unused)),
                            size_t size __attribute__((unused)))
{
    longjmp(way_out, 1);
}

/* A cancellation handler that was left registered would crash the pthread_exit. */
static void *overflow_an_arena(void *path)
{
    static smartcopy_arena arena;
    smartcopy_arena_init(
        &arena, &(smartcopy_arena_options){.limit = 64 * KIB, .out_of_memory = leave_by_longjmp});
    if (!setjmp(way_out))
        return smartcopy_read_file_in(&arena, path, NULL);
    pthread_exit(&arena);
}

TEST(a_handler_that_leaves_a_reader_leaks_no_descriptor)
{
    const int fds[] = {file_of(MIB), open("/dev/zero", O_RDONLY)}, next_fd = lowest_free_fd();
    for (size_t i = 0; i < COUNT_OF(fds); i++) {
        pthread_t thread;
        void *arena = NULL;
        assert_int_equal(pthread_create(&thread, NULL, overflow_an_arena, path_of(fds[i])), 0);
        pthread_join(thread, &arena);
        assert_non_null(arena);
        assert_int_equal(lowest_free_fd() == next_fd, i == 0); /* a device waits for the arena */
        smartcopy_arena_destroy(arena);
        assert_int_equal(lowest_free_fd(), next_fd);
    }
}

TEST(an_arena_with_a_handler_closes_nothing_for_a_read_that_has_ended)
{
    smartcopy_arena arena;
    smartcopy_arena_init(&arena, &(smartcopy_arena_options){.out_of_memory = leave_by_longjmp});
    assert_non_null(smartcopy_read_file_in(&arena, "/proc/version", NULL));
    const int same_number = file_of(0);
    smartcopy_arena_destroy(&arena);
    assert_int_equal(close(same_number), 0);
}

static int endless_pipe[2];

static void *read_for_ever(void *arena)
{
    const char *const path = path_of(endless_pipe[0]);
    return arena ? smartcopy_read_file_in(arena, path, NULL) : smartcopy_read_file(path, NULL);
}

static void cancel_a_reader(smartcopy_arena *arena)
{
    assert_int_equal(pipe(endless_pipe), 0);
    const int next_fd = lowest_free_fd();
    pthread_t thread;
    void *result;
    assert_int_equal(pthread_create(&thread, NULL, read_for_ever, arena), 0);
    for (size_t at = 0; at < 8 * MIB; at += 4096)
        assert_int_equal(write(endless_pipe[1], content, 4096), 4096);
    pthread_cancel(thread);
    pthread_join(thread, &result);
    assert_ptr_equal(result, PTHREAD_CANCELED);
    assert_int_equal(lowest_free_fd(), next_fd);
}

TEST(a_cancelled_reader_leaves_neither_descriptor_nor_memory)
{
    smartcopy_arena_cache_limit(64 * MIB);
    smartcopy_arena_cache_release();
    cancel_a_reader(NULL);
    assert_true(smartcopy_heap_checked() /* which finds leaks itself */ ||
                smartcopy_arena_cache_release() >= 4 * MIB);
    smartcopy_arena arena = SMARTCOPY_ARENA_INIT;
    cancel_a_reader(&arena);
    assert_int_equal(smartcopy_arena_bytes_used(&arena), 0);
    smartcopy_arena_destroy(&arena);
}

SUITE(set_up, NULL)
