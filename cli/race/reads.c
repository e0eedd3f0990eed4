#include "cli/race/reads.h"

#include "cli/util/memory.h"
#include "cli/util/units.h"

#include <errno.h>
#include <fcntl.h>
#include <smartcopy/io.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Our children inherit it, for perf-stat's sake. */
static int file_in_memory(size_t size)
{
    static char chunk[64 << 10];
    check_fits_in_memory(size);
    memset(chunk, 'x', sizeof chunk);
    const int fd = memfd_create("smartcopy", 0);
    if (fd < 0)
        fatal_errno("cannot make a test file in memory");
    for (size_t left = size; left;) {
        const ssize_t written = write(fd, chunk, smaller(left, sizeof chunk));
        if (written > 0)
            left -= (size_t)written;
        else if (errno != EINTR)
            fatal_errno("cannot make a test file of %s in memory", size_label(size).text);
    }
    return fd;
}

static void open_file(struct task *task)
{
    const char *const path = task->input;
    struct open_file *const file = task->state = xcalloc(1, sizeof *file);
    file->fd = path ? open(path, O_RDONLY | O_CLOEXEC) : file_in_memory(task->size);
    if (file->fd < 0)
        fatal_errno("cannot read '%s'", path);
    file->path = path ? xasprintf("%s", path) : xasprintf("/proc/self/fd/%d", file->fd);
}

static void open_file_and_buffer(struct task *task)
{
    open_file(task);
    buffers_fit(task->buffers, 0, larger(task->dst, PAGE_BYTES) + task->size);
}

static void close_file(struct task *task)
{
    struct open_file *const file = task->state;
    close(file->fd);
    free(file->path);
    free(file);
}

const struct work buffer_reads = {open_file_and_buffer, .run = run_read, .close = close_file};
const struct work whole_file_reads = {open_file, .close = close_file};

static void read_to(const struct task *task, size_t offset, size_t repeats)
{
    char *const buffer = task->buffers->dst + offset;
    const int fd = ((const struct open_file *)task->state)->fd;
    while (repeats--) {
        for (size_t done = 0; done < task->size;) {
            const ssize_t got = pread(fd, buffer + done, task->size - done, (off_t)done);
            if (got > 0)
                done += (size_t)got;
            else if (got == 0)
                fatal("the test file ends after %zu of its %zu bytes", done, task->size);
            else if (errno != EINTR)
                fatal_errno("cannot read the test file");
        }
    }
}

void run_read(const struct job *job, size_t repeats)
{
    read_to(job->task, job->task->dst, repeats);
}

size_t placed_offset(void)
{
    static _Alignas(PAGE_BYTES) char page[PAGE_BYTES];
    return (size_t)((char *)smartcopy_io_place(page, sizeof page, 0, 0) - page);
}

void run_placed_read(const struct job *job, size_t repeats)
{
    read_to(job->task, placed_offset(), repeats);
}

static const char *path_of(const struct job *job)
{
    return ((const struct open_file *)job->task->state)->path;
}

void run_read_file(const struct job *job, size_t repeats)
{
    while (repeats--) {
        void *const data = smartcopy_read_file(path_of(job), NULL);
        if (!data)
            fatal_errno("cannot read '%s'", path_of(job));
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

void run_read_malloc(const struct job *job, size_t repeats)
{
    while (repeats--)
        read_into_malloc(path_of(job));
}
