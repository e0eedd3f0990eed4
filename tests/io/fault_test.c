/* smartcopy_read_fd when the file or the system does something awkward in the middle. This program
 * supplies read itself, to choose the moment. */
#undef _FORTIFY_SOURCE /* it would define read too */

#include "tests/io/placed.h"

#include <sys/syscall.h>

static struct faults {
    bool resize;
    off_t new_size;  /* of the file, just before the first read */
    size_t fail_at;  /* reads fail with EIO once this many bytes have come, unless it is 0 */
    bool skip_bytes; /* reads only move the position, so that gigabytes cost no memory */
    bool endless;    /* reads claim to have filled their room */
    size_t record;   /* the source holds one record of this length, and cuts it to fit */
    bool one_read;   /* only a read at position 0 gives anything, as with some files in /proc/sys */
    size_t grain;    /* other sizes of read than multiples of this are refused */
} faults;

static size_t bytes_read;

ssize_t read(int fd, void *buffer, size_t count)
{
    if (faults.resize && bytes_read == 0)
        assert_int_equal(ftruncate(fd, faults.new_size), 0);
    if (faults.fail_at && bytes_read >= faults.fail_at) {
        errno = EIO;
        return -1;
    }
    if (faults.grain && count % faults.grain) {
        errno = EINVAL;
        return -1;
    }
    if (faults.endless || faults.record) {
        const size_t claimed = faults.endless ? count
                               : bytes_read   ? 0
                                              : smaller(count, faults.record);
        bytes_read += claimed;
        return (ssize_t)claimed;
    }
    if (faults.one_read && lseek(fd, 0, SEEK_CUR) > 0)
        return 0;
    if (faults.skip_bytes && count > MIB) {
        const size_t skipped = count - MIB < 1024 * MIB ? count - MIB : 1024 * MIB;
        lseek(fd, (off_t)skipped, SEEK_CUR);
        return (ssize_t)skipped;
    }
    const ssize_t got = syscall(SYS_read, fd, buffer, count);
    bytes_read += got > 0 ? (size_t)got : 0;
    return got;
}

/* Reads a file of zeros that starts with 'a' and ends with 'z'. */
static char *read_with(struct faults wanted, uint64_t file_size, size_t limit, size_t *size)
{
    const int fd = memfd_create("faults", 0);
    assert_int_equal(pwrite(fd, "a", 1, 0) + pwrite(fd, "z", 1, (off_t)file_size - 1), 2);
    faults = wanted;
    bytes_read = 0;
    char *const data = smartcopy_read_fd(fd, limit, size);
    faults = (struct faults){0};
    close(fd);
    return data;
}

TEST(a_file_that_grows_or_shrinks_is_read_to_its_new_end_within_the_limit)
{
    static const size_t changes[][2] = {{100, 101}, {100, 3 * MIB}, {5 * MIB, 7 * MIB + 1},
                                        {100, 99},  {100, 0},       {8 * MIB, 10}};
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        const size_t old_size = changes[i][0], new_size = changes[i][1];
        const struct faults resize = {.resize = true, .new_size = (off_t)new_size};
        size_t size = 0;
        char *const data = read_with(resize, old_size, SIZE_MAX, &size);
        assert_true(is_placed(data, 0));
        assert_int_equal(size, new_size);
        assert_true(data[0] == (size ? 'a' : '\0') && data[size] == '\0');
        assert_true(size < old_size || data[old_size - 1] == 'z');
        smartcopy_io_free(data);
        if (size > old_size)
            assert_fails(read_with(resize, old_size, size - 1, NULL), EFBIG);
    }
}

TEST(a_file_that_states_a_size_and_takes_only_whole_records_is_read)
{
    size_t size = 0;
    char *const data = read_with((struct faults){.grain = 8}, 100000, SIZE_MAX, &size);
    assert_int_equal(size, 100000);
    assert_true(data && data[0] == 'a' && data[size - 1] == 'z');
    smartcopy_io_free(data);
}

TEST(a_file_over_4_gib_is_read_whole)
{
    need_plain_malloc();
    const uint64_t file_size = ((uint64_t)4 << 30) + 5 * MIB;
    size_t size = 0;
    char *const data = read_with((struct faults){.skip_bytes = true}, file_size, SIZE_MAX, &size);
    if (!data && (errno == ENOMEM || file_size > SIZE_MAX))
        SKIP("4 GiB of address space was refused");
    assert_non_null(data);
    assert_int_equal(size, file_size);
    assert_true(data && data[size - 1] == 'z');
    smartcopy_io_free(data);
}

TEST(a_path_that_states_no_size_is_read_up_to_the_stated_limit)
{
    need_plain_malloc();
    faults = (struct faults){.endless = true};
    bytes_read = 0;
    assert_fails(smartcopy_read_file("/dev/zero", NULL), EFBIG);
    faults = (struct faults){0};
    assert_in_range(bytes_read, GIB + 1, GIB + MIB);
}

TEST(a_result_that_cannot_double_grows_by_less)
{
    need_plain_malloc();
    smartcopy_arena_cache_release();
    bytes_read = 0;
    limit_growth(30 * MIB);
    assert_null(smartcopy_read_fd(open("/dev/zero", O_RDONLY), 40 * MIB, NULL));
    limit_growth(0);
    assert_true(bytes_read > 24 * MIB);
}

TEST(a_record_of_a_device_arrives_whole_or_is_reported_as_cut)
{
    static const size_t lengths[] = {1, 200000, MIB - 1, MIB + 1};
    const int fd = posix_openpt(O_RDWR | O_NOCTTY); /* a device that cannot seek */
    if (fd < 0)
        SKIP("there are no pseudo-terminals");
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        faults = (struct faults){.record = lengths[i]};
        bytes_read = 0;
        size_t size = 0;
        smartcopy_io_free(smartcopy_read_fd(fd, SIZE_MAX, &size));
        faults = (struct faults){0};
        assert_true(lengths[i] < MIB ? size == lengths[i] : size == 0 && errno == EMSGSIZE);
    }
    close(fd);
}

TEST(a_file_that_states_no_size_and_answers_only_one_read_is_read_whole)
{
    static const off_t file_sizes[] = {100, 16383, 16384, 16385, 65536, 200000};
    for (size_t i = 0; i < COUNT_OF(file_sizes); i++) {
        const int fd = memfd_create("empty until it is read", 0);
        faults = (struct faults){.resize = true, .new_size = file_sizes[i], .one_read = true};
        bytes_read = 0;
        size_t size = 0;
        smartcopy_io_free(smartcopy_read_fd(fd, SIZE_MAX, &size));
        faults = (struct faults){0};
        assert_int_equal(size, file_sizes[i]);
        close(fd);
    }
}

TEST(a_read_error_is_reported_and_the_buffer_released)
{
    smartcopy_arena_cache_release();
    const size_t before = address_space_bytes();
    assert_fails(read_with((struct faults){.fail_at = 1}, 32 * MIB, SIZE_MAX, NULL), EIO);
    smartcopy_arena_cache_release();
    assert_true(smartcopy_heap_checked() /* which finds leaks itself */ ||
                address_space_bytes() < before + 16 * MIB);
}

SUITE(NULL, NULL)
