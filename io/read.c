#include "config.h"

#include "io/buffer.h"

#include <smartcopy/io.h>

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* What to expect of input that states no size. Most of /proc fits. */
    UNSTATED_SIZE = 4096,
    /* Doubling without end would ask for far more address space than the input needs. */
    GROWTH_MAX = 256 << 20,
};

static size_t least(uint64_t a, size_t b)
{
    return a < b ? (size_t)a : b;
}

/* Only a guess: files grow and shrink, and those in /proc and /sys state any size. */
static uint64_t expected_size(const struct stat *status, off_t position)
{
    if (S_ISREG(status->st_mode) && status->st_size > position)
        return (uint64_t)(status->st_size - position);
    return UNSTATED_SIZE;
}

static bool has_byte_at(int fd, off_t offset)
{
    char byte;
    return pread(fd, &byte, 1, offset) == 1;
}

static void *fail(void *buffer, int error)
{
    smartcopy_io_free(buffer);
    errno = error;
    return NULL;
}

/* The buffer always has a byte more than the data should need. It shows whether the input goes on,
 * and in the end holds the NUL. */
static void *read_to_end(int fd, uint64_t position, size_t expected, size_t limit, size_t *size)
{
    size_t used = 0;
    size_t capacity = expected + 1;
    char *buffer = smartcopy_io_alloc(capacity, position);
    if (!buffer)
        return NULL;
    for (ssize_t got; (got = read(fd, buffer + used, capacity - used)) != 0;) {
        if (got < 0 && errno != EINTR)
            return fail(buffer, errno);
        used += got < 0 ? 0 : (size_t)got;
        if (used > limit)
            return fail(buffer, EFBIG);
        if (used < capacity)
            continue;
        capacity = least(used + least(used + UNSTATED_SIZE, GROWTH_MAX), limit) + 1;
        char *const grown = smartcopy_io_grow(buffer, used, capacity, position);
        if (!grown)
            return fail(buffer, ENOMEM);
        buffer = grown;
    }
    buffer[used] = '\0';
    if (size)
        *size = used;
    return buffer;
}

static void *read_from(int fd, off_t position, size_t limit, size_t *size)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return NULL;
    limit = least(limit, PTRDIFF_MAX);
    const uint64_t expected = expected_size(&status, position);
    if (expected > limit && expected > UNSTATED_SIZE && has_byte_at(fd, position + (off_t)limit))
        return fail(NULL, EFBIG);
    return read_to_end(fd, (uint64_t)position, least(expected, limit), limit, size);
}

void *smartcopy_read_fd(int fd, size_t limit, size_t *size)
{
    const off_t position = lseek(fd, 0, SEEK_CUR);
    return read_from(fd, position < 0 ? 0 : position, limit, size);
}

void *smartcopy_read_file(const char *path, size_t *size)
{
    int fd;
    do
        fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    while (fd < 0 && errno == EINTR);
    if (fd < 0)
        return NULL;
    void *const data = read_from(fd, 0, SIZE_MAX, size);
    const int error = errno;
    close(fd);
    errno = error;
    return data;
}
