/* Sources that drop the part of a record for which a read has no room. */
#include "config.h"

#include "tests/io/placed.h"

#include <smartcopy/io.h>

#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static char content[1 << 20];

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
    for (uint64_t seed = 1; seed <= 8; seed++) {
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

TEST(a_file_that_takes_only_whole_records_is_read_up_to_the_limit)
{
    const int fd = open("/proc/self/pagemap", O_RDONLY);
    if (fd < 0)
        SKIP("/proc/self/pagemap cannot be opened");
    assert_fails(smartcopy_read_fd(fd, 65536 - 1, NULL), EFBIG);
    close(fd);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(packets_of_any_length_arrive_whole_and_an_empty_one_is_not_the_end),
        cmocka_unit_test(datagrams_arrive_whole_up_to_an_empty_one_with_none_behind_it),
        cmocka_unit_test(the_limit_is_exact_for_records_too),
        cmocka_unit_test(a_pipe_of_packets_loses_nothing),
        cmocka_unit_test(a_file_that_takes_only_whole_records_is_read_up_to_the_limit),
    };
    return cmocka_run_group_tests(tests, fill_content, NULL);
}
