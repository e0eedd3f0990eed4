/* Sources that mind the size, the alignment or the moment of a read. */
#include "tests/io/placed.h"

#include <smartcopy/io.h>

#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static char content[3 << 20];

static int fill_content(void **state __attribute__((unused)))
{
    for (size_t i = 0; i < sizeof content; i++)
        content[i] = (char)(i % 251);
    return 0;
}

/* Writes a record of each length, closes that end, and returns the sum. */
static size_t send_records(int fd, const size_t *lengths, size_t count)
{
    size_t sent = 0;
    for (size_t i = 0; i < count; sent += lengths[i++])
        assert_int_equal(write(fd, content + sent, lengths[i]), lengths[i]);
    close(fd);
    return sent;
}

static void assert_gives(int fd, size_t limit, size_t expected)
{
    size_t size = 0;
    char *const data = smartcopy_read_fd(fd, limit, &size);
    assert_non_null(data);
    assert_int_equal(size, expected);
    assert_memory_equal(data, content, size);
    smartcopy_io_free(data);
    close(fd);
}

TEST(packets_of_any_length_arrive_whole_and_an_empty_one_is_not_the_end)
{
    static const size_t lengths[] = {1000, 5000, 0, 0, 1, 70000, 3000, 0, 7, 0};
    int ends[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends), 0);
    assert_gives(ends[0], SIZE_MAX, send_records(ends[1], lengths, COUNT_OF(lengths)));
}

TEST(datagrams_arrive_whole_up_to_an_empty_one_with_none_behind_it)
{
    static const size_t lengths[] = {8000, 500, 0, 0, 70000, 0};
    int ends[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends), 0);
    assert_gives(ends[0], SIZE_MAX, send_records(ends[1], lengths, COUNT_OF(lengths)));
}

TEST(the_limit_is_exact_for_records_too)
{
    static const size_t lengths[] = {3000, 3000, 3000};
    static const size_t limits[] = {0, 2999, 3000, 7000, 8999, 9000};
    for (size_t i = 0; i < 2 * COUNT_OF(limits); i++) {
        const size_t limit = limits[i / 2];
        int ends[2];
        assert_int_equal(
            i % 2 ? socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) : pipe2(ends, O_DIRECT), 0);
        if (send_records(ends[1], lengths, COUNT_OF(lengths)) <= limit) {
            assert_gives(ends[0], limit, limit);
        } else {
            assert_fails(smartcopy_read_fd(ends[0], limit, NULL), EFBIG);
            close(ends[0]);
        }
    }
}

/* The writer goes back and forth between packets and plain bytes. */
TEST(a_pipe_of_packets_loses_nothing)
{
    for (uint64_t seed = 1; seed <= 4; seed++) {
        int ends[2];
        assert_int_equal(pipe(ends), 0);
        if (fork() == 0) {
            uint64_t random = seed;
            close(ends[0]);
            for (size_t at = 0, length; at < sizeof content; at += length) {
                length = smaller(1 + random_below(&random, 4096), sizeof content - at);
                fcntl(ends[1], F_SETFL, random_below(&random, seed) ? 0 : O_DIRECT);
                if (write(ends[1], content + at, length) < 0)
                    break;
            }
            _exit(0);
        }
        close(ends[1]);
        assert_gives(ends[0], SIZE_MAX, sizeof content);
        wait(NULL);
    }
}

TEST(a_file_that_takes_only_whole_records_is_read_up_to_any_limit)
{
    static const size_t limits[] = {0, 5, 65535, 65536, 100001};
    const int fd = open("/proc/self/pagemap", O_RDONLY);
    if (fd < 0)
        SKIP("/proc/self/pagemap cannot be opened");
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        assert_fails(smartcopy_read_fd(fd, limits[i], NULL), EFBIG);
    close(fd);
}

TEST(a_direct_descriptor_is_read_from_any_position_and_keeps_its_flags)
{
    static const size_t positions[] = {0, 1, 4096, 70001, sizeof content - 7};
    const size_t size = sizeof content - 7;
    const int fd = open(".", O_TMPFILE | O_RDWR, 0600);
    if (fd < 0 || write(fd, content, size) < 0 || fcntl(fd, F_SETFL, O_DIRECT) != 0)
        SKIP("this file system has no O_DIRECT");
    for (size_t i = 0; i < COUNT_OF(positions); i++) {
        lseek(fd, (off_t)positions[i], SEEK_SET);
        size_t got = 1;
        char *const data = smartcopy_read_fd(fd, size - positions[i], &got);
        assert_true(is_placed(data, positions[i]));
        assert_int_equal(got, size - positions[i]);
        assert_memory_equal(data, content + positions[i], got);
        assert_int_equal(lseek(fd, 0, SEEK_CUR), size);
        smartcopy_io_free(data);
    }
    assert_true(fcntl(fd, F_GETFL) & O_DIRECT);
    close(fd);
}

TEST(a_non_blocking_descriptor_of_any_kind_is_waited_for)
{
    static const int types[] = {0, SOCK_STREAM, SOCK_SEQPACKET, SOCK_DGRAM};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        int ends[2];
        assert_int_equal(types[i] ? socketpair(AF_UNIX, types[i], 0, ends) : pipe(ends), 0);
        assert_int_equal(fcntl(ends[0], F_SETFL, O_NONBLOCK), 0);
        if (fork() == 0) {
            for (size_t at = 0; at < 15; at += 5)
                if (usleep(10000) != 0 || write(ends[1], content + at, 5) != 5)
                    break;
            usleep(10000);
            _exit(shutdown(ends[0], SHUT_RD)); /* datagrams have no other end */
        }
        close(ends[1]);
        assert_gives(ends[0], SIZE_MAX, 15);
        wait(NULL);
    }
}

TEST(a_pseudo_terminal_ends_when_its_other_side_closes)
{
    const int master = posix_openpt(O_RDWR | O_NOCTTY);
    if (master < 0 || unlockpt(master) != 0)
        SKIP("there are no pseudo-terminals");
    const size_t before_the_first_tab = 9;
    assert_gives(
        master, SIZE_MAX,
        send_records(open(ptsname(master), O_WRONLY | O_NOCTTY), &before_the_first_tab, 1));
}

TEST(the_time_out_of_a_blocking_socket_holds)
{
    int ends[2];
    const struct timeval patience = {0, 1000};
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    assert_int_equal(setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience), 0);
    assert_fails(smartcopy_read_fd(ends[0], SIZE_MAX, NULL), EAGAIN);
    close(ends[0]);
    close(ends[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(packets_of_any_length_arrive_whole_and_an_empty_one_is_not_the_end),
        cmocka_unit_test(datagrams_arrive_whole_up_to_an_empty_one_with_none_behind_it),
        cmocka_unit_test(the_limit_is_exact_for_records_too),
        cmocka_unit_test(a_pipe_of_packets_loses_nothing),
        cmocka_unit_test(a_file_that_takes_only_whole_records_is_read_up_to_any_limit),
        cmocka_unit_test(a_direct_descriptor_is_read_from_any_position_and_keeps_its_flags),
        cmocka_unit_test(a_non_blocking_descriptor_of_any_kind_is_waited_for),
        cmocka_unit_test(a_pseudo_terminal_ends_when_its_other_side_closes),
        cmocka_unit_test(the_time_out_of_a_blocking_socket_holds),
    };
    return cmocka_run_group_tests(tests, fill_content, NULL);
}
