#include "cli/measure/reads.h"

#include "cli/util/memory.h"
#include "cli/util/units.h"

#include <errno.h>
#include <fcntl.h>
#include <smartcopy/io.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

void run_reads(void *read_job, size_t repeats)
{
    const struct read_job *job = read_job;
    while (repeats--) {
        for (size_t done = 0; done < job->size;) {
            const ssize_t got = pread(job->fd, job->buffer + done, job->size - done, (off_t)done);
            if (got > 0)
                done += (size_t)got;
            else if (got == 0)
                fatal("the test file ends after %zu of its %zu bytes", done, job->size);
            else if (errno != EINTR)
                fatal_errno("cannot read the test file");
        }
    }
}

int cached_file(size_t size)
{
    check_fits_in_memory(size);
    const size_t chunk_size = 64 * KIB;
    char *chunk = touched_alloc(chunk_size, 'x');
    const int fd = memfd_create("smartcopy", MFD_CLOEXEC);
    if (fd < 0)
        fatal_errno("cannot make a test file in memory");
    for (size_t left = size; left;) {
        const ssize_t written = write(fd, chunk, left < chunk_size ? left : chunk_size);
        if (written > 0)
            left -= (size_t)written;
        else if (errno != EINTR)
            fatal_errno("cannot make a test file of %s in memory", size_label(size).text);
    }
    touched_free(chunk, chunk_size);
    return fd;
}

void run_read_file(void *path, size_t repeats)
{
    while (repeats--) {
        void *data = smartcopy_read_file(path, NULL);
        if (!data)
            fatal_errno("cannot read '%s'", (const char *)path);
        smartcopy_io_free(data);
    }
}

static void read_into_malloc(const char *path)
{
    struct stat status;
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &status) != 0)
        fatal_errno("cannot read '%s'", path);
    const size_t room = (size_t)status.st_size + 1; /* so that a read can find the end */
    char *data = malloc(room);
    ssize_t got = -1;
    for (size_t done = 0; data && (got = read(fd, data + done, room - done)) > 0;)
        done += (size_t)got;
    if (got < 0)
        fatal_errno("cannot read '%s'", path);
    close(fd);
    free(data);
}

void run_read_malloc(void *path, size_t repeats)
{
    while (repeats--)
        read_into_malloc(path);
}

char *path_of_descriptor(int fd)
{
    return xasprintf("/proc/self/fd/%d", fd);
}

size_t placed_offset(void)
{
    _Alignas(PAGE_BYTES) char page[PAGE_BYTES] = {0};
    return (size_t)((char *)smartcopy_io_place(page, sizeof page, 0, 0) - page);
}
