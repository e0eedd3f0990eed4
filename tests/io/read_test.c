#include "base/poison.h"
#include "tests/io/placed.h"

#include <smartcopy/io.h>

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CONTENT_SIZE = 40 << 20 };
static char content[CONTENT_SIZE];

static int fill_content(void **state __attribute__((unused)))
{
    for (size_t i = 0; i < CONTENT_SIZE; i++)
        content[i] = (char)(i % 251 + i / 4096);
    return 0;
}

static int file_of(size_t size)
{
    const int fd = memfd_create("content", 0);
    assert_int_equal(pwrite(fd, content, size, 0), size);
    return fd;
}

/* A child writes `size` bytes in pieces, with a pause before each. */
static int pipe_of(size_t size, size_t piece, useconds_t pause)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    if (fork() == 0) {
        close(ends[0]);
        ssize_t written = 0; /* short if the child is stopped meanwhile */
        for (size_t at = 0; at < size && written >= 0 && usleep(pause) == 0; at += (size_t)written)
            written = write(ends[1], content + at, size - at < piece ? size - at : piece);
        _exit(0);
    }
    close(ends[1]);
    return ends[0];
}

static void assert_content(const char *data, size_t size, size_t offset, size_t expected_size)
{
    assert_true(is_placed(data, offset));
    assert_int_equal(size, expected_size);
    assert_int_equal(memcmp(data, content + offset, size), 0);
    assert_memory_equal(data + size, (char[SMARTCOPY_IO_PADDING]){0}, SMARTCOPY_IO_PADDING);
}

static void assert_reads(int fd, size_t limit, size_t offset, size_t expected_size)
{
    size_t size = 0;
    char *const data = smartcopy_read_fd(fd, limit, &size);
    assert_content(data, size, offset, expected_size);
    smartcopy_io_free(data);
    assert_int_equal(close(fd), 0);
}

static const size_t sizes[] = {0, 1, 100, 4095, 4096, 4097, MIB, 5 * MIB + 1, CONTENT_SIZE};

TEST(a_file_is_read_whole_with_zeros_after_it)
{
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const int fd = file_of(sizes[i]);
        char path[32];
        snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
        size_t size = 1;
        char *const data = smartcopy_read_file(path, &size);
        assert_content(data, size, 0, sizes[i]);
        smartcopy_io_free(data);
        close(fd);
    }
}

TEST(a_pipe_is_read_to_its_end)
{
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        assert_reads(pipe_of(sizes[i], 300007, 0), SIZE_MAX, 0, sizes[i]);
}

TEST(a_descriptor_is_read_from_its_position)
{
    static const size_t positions[] = {1, 256, 4000, 9000, 10000};
    for (size_t i = 0; i < COUNT_OF(positions); i++) {
        const int fd = file_of(9000);
        const size_t left = positions[i] < 9000 ? 9000 - positions[i] : 0;
        lseek(fd, (off_t)positions[i], SEEK_SET);
        assert_reads(fd, left, positions[i], left);
    }
}

TEST(the_limit_is_exact)
{
    for (size_t i = 1; sizes[i] < CONTENT_SIZE; i++) {
        const int fds[] = {file_of(sizes[i]), pipe_of(sizes[i], MIB, 0)};
        for (size_t k = 0; k < COUNT_OF(fds); k++) {
            assert_fails(smartcopy_read_fd(fds[k], sizes[i] - 1, NULL), EFBIG);
            close(fds[k]);
        }
        assert_reads(file_of(sizes[i]), sizes[i], 0, sizes[i]);
        assert_reads(pipe_of(sizes[i], MIB, 0), sizes[i], 0, sizes[i]);
    }
}

TEST(a_file_far_over_the_limit_is_refused_unread)
{
    const int fd = file_of(0);
    assert_int_equal(ftruncate(fd, (off_t)1 << 40), 0);
    assert_fails(smartcopy_read_fd(fd, 1024 * MIB, NULL), EFBIG);
    assert_int_equal(lseek(fd, 0, SEEK_CUR), 0);
    close(fd);
}

TEST(a_proc_file_that_claims_no_size_is_read)
{
    char *const text = smartcopy_read_file("/proc/self/smaps", NULL);
    assert_non_null(text);
    assert_true(strlen(text) > 4096);
    assert_int_equal(text[strlen(text) - 1], '\n');
    smartcopy_io_free(text);
}

TEST(a_sys_file_that_claims_more_than_the_limit_is_read)
{
    const int fd = open("/sys/devices/system/cpu/kernel_max", O_RDONLY);
    if (fd < 0)
        SKIP("/sys is not mounted");
    size_t size = 0;
    char *const text = smartcopy_read_fd(fd, 16, &size);
    assert_non_null(text);
    assert_in_range(size, 2, 16);
    smartcopy_io_free(text);
    close(fd);
}

static volatile sig_atomic_t interruptions;

static void count_interruption(int signal __attribute__((unused)))
{
    interruptions++;
}

TEST(short_and_interrupted_reads_lose_nothing)
{
    const int fd = pipe_of(5000, 171, 2000);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = count_interruption}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    assert_reads(fd, SIZE_MAX, 0, 5000);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    assert_true(interruptions > 0);
}

TEST(a_failure_names_its_cause_and_leaves_no_descriptor)
{
    const int next_fd = file_of(0);
    close(next_fd);
    size_t size = 7;
    assert_fails(smartcopy_read_file("/nonexistent/file", &size), ENOENT);
    assert_fails(smartcopy_read_file("/", &size), EISDIR);
    assert_fails(smartcopy_read_fd(-1, SIZE_MAX, &size), EBADF);
    assert_int_equal(size, 7);
    assert_int_equal(fcntl(next_fd, F_GETFD), -1);
}

TEST(files_and_pipes_are_read_into_an_arena_side_by_side)
{
    enum { COUNT = COUNT_OF(sizes) - 1 }; /* all but the largest */
    smartcopy_arena arena = SMARTCOPY_ARENA_INIT;
    char *data[COUNT][2];
    size_t size[COUNT][2];
    memset(smartcopy_arena_alloc(&arena, 100000, 1), 0xff, 100000); /* no padding by luck */
    smartcopy_arena_reset(&arena);
    for (size_t i = 0; i < COUNT; i++) {
        const int file = file_of(sizes[i]), stream = pipe_of(sizes[i], 300007, 0);
        char path[32];
        snprintf(path, sizeof path, "/proc/self/fd/%d", file);
        data[i][0] = smartcopy_read_file_in(&arena, path, &size[i][0]);
        data[i][1] = smartcopy_read_fd_in(&arena, stream, sizes[i], &size[i][1]);
        close(file);
        close(stream);
    }
    for (size_t i = 0; i < COUNT; i++)
        for (size_t k = 0; k < 2; k++)
            assert_content(data[i][k], size[i][k], 0, sizes[i]);
    smartcopy_arena_destroy(&arena);
}

TEST(short_inputs_keep_little_of_an_arena)
{
    enum { ROUNDS = 100, MOST_EACH = 300 };
    smartcopy_arena arena = SMARTCOPY_ARENA_INIT;
    for (int round = 0; round < ROUNDS; round++) {
        int ends[2];
        assert_int_equal(round % 2 ? pipe(ends) : socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
        assert_int_equal(write(ends[1], content, 10), 10);
        close(ends[1]);
        assert_content(smartcopy_read_fd_in(&arena, ends[0], SIZE_MAX, NULL), 10, 0, 10);
        close(ends[0]);
        assert_non_null(smartcopy_read_file_in(&arena, "/dev/null", NULL));
        assert_non_null(smartcopy_read_file_in(&arena, "/proc/sys/kernel/ostype", NULL));
    }
    assert_in_range(smartcopy_arena_bytes_used(&arena), 1, 3 * ROUNDS * MOST_EACH);
    smartcopy_arena_destroy(&arena);
}

TEST(a_failure_leaves_no_block_in_the_arena_and_its_limit_holds)
{
    smartcopy_arena arena;
    smartcopy_arena_init(&arena, &(smartcopy_arena_options){.limit = 4 * MIB});
    const char *const earlier = smartcopy_arena_strdup(&arena, "earlier");
    const size_t used = smartcopy_arena_bytes_used(&arena);
    const int fd = open("/dev/zero", O_RDONLY);
    assert_fails(smartcopy_read_fd_in(&arena, fd, MIB, NULL), EFBIG);
    assert_fails(smartcopy_read_file_in(&arena, "/dev/zero", NULL), ENOMEM);
    assert_fails(smartcopy_read_file_in(&arena, "/", NULL), EISDIR);
    assert_int_equal(smartcopy_arena_bytes_used(&arena), used);
    assert_true(smartcopy_arena_bytes_held(&arena) < MIB);
    assert_string_equal(earlier, "earlier");
    close(fd);
    smartcopy_arena_destroy(&arena);
}

static jmp_buf way_out;

static int leave_by_longjmp(void *context __attribute__((unused)),
                            smartcopy_arena *arena __attribute__((unused)),
                            size_t size __attribute__((unused)))
{
    longjmp(way_out, 1);
}

static int lowest_free_fd(void)
{
    const int fd = file_of(0);
    close(fd);
    return fd;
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
        char path[32];
        snprintf(path, sizeof path, "/proc/self/fd/%d", fds[i]);
        pthread_t thread;
        void *arena = NULL;
        assert_int_equal(pthread_create(&thread, NULL, overflow_an_arena, path), 0);
        pthread_join(thread, &arena);
        assert_non_null(arena);
        assert_int_equal(fcntl(next_fd, F_GETFD) == -1, i == 0); /* a device waits for the arena */
        smartcopy_arena_destroy(arena);
        assert_int_equal(fcntl(next_fd, F_GETFD), -1);
    }
    close(fds[0]);
    close(fds[1]);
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

struct blocked_read {
    char path[32];
    smartcopy_arena *arena;
};

static void *read_for_ever(void *argument)
{
    const struct blocked_read *const job = argument;
    return job->arena ? smartcopy_read_file_in(job->arena, job->path, NULL)
                      : smartcopy_read_file(job->path, NULL);
}

/* Cancels a reader of a pipe that has had 8 MiB, and no end. */
static void cancel_a_reader(smartcopy_arena *arena)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    const int next_fd = lowest_free_fd();
    struct blocked_read job = {.arena = arena};
    snprintf(job.path, sizeof job.path, "/proc/self/fd/%d", ends[0]);
    pthread_t thread;
    void *result;
    assert_int_equal(pthread_create(&thread, NULL, read_for_ever, &job), 0);
    for (size_t at = 0; at < 8 * MIB; at += 4096)
        assert_int_equal(write(ends[1], content, 4096), 4096);
    pthread_cancel(thread);
    pthread_join(thread, &result);
    assert_ptr_equal(result, PTHREAD_CANCELED);
    assert_int_equal(fcntl(next_fd, F_GETFD), -1);
    close(ends[0]);
    close(ends[1]);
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

static int reap_writers(void **state __attribute__((unused)))
{
    while (wait(NULL) > 0)
        continue;
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_is_read_whole_with_zeros_after_it),
        cmocka_unit_test(a_pipe_is_read_to_its_end),
        cmocka_unit_test(a_descriptor_is_read_from_its_position),
        cmocka_unit_test(the_limit_is_exact),
        cmocka_unit_test(a_file_far_over_the_limit_is_refused_unread),
        cmocka_unit_test(a_proc_file_that_claims_no_size_is_read),
        cmocka_unit_test(a_sys_file_that_claims_more_than_the_limit_is_read),
        cmocka_unit_test(short_and_interrupted_reads_lose_nothing),
        cmocka_unit_test(a_failure_names_its_cause_and_leaves_no_descriptor),
        cmocka_unit_test(files_and_pipes_are_read_into_an_arena_side_by_side),
        cmocka_unit_test(short_inputs_keep_little_of_an_arena),
        cmocka_unit_test(a_failure_leaves_no_block_in_the_arena_and_its_limit_holds),
        cmocka_unit_test(a_handler_that_leaves_a_reader_leaks_no_descriptor),
        cmocka_unit_test(an_arena_with_a_handler_closes_nothing_for_a_read_that_has_ended),
        cmocka_unit_test(a_cancelled_reader_leaves_neither_descriptor_nor_memory),
    };
    return cmocka_run_group_tests(tests, fill_content, reap_writers);
}
