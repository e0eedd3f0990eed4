#include "cli/race/reads.h"

#include <fcntl.h>
#include <smartcopy/io.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void open_file(struct task *task)
{
    buffers_fit_file(task->size);
}

static void open_file_and_buffer(struct task *task)
{
    buffers_fit_file(task->size);
    buffers_fit(0, larger(task->dst, PAGE_BYTES) + task->size);
}

const struct work buffer_reads = {open_file_and_buffer, .run = run_read};
const struct work whole_file_reads = {.open = open_file};

static void read_to(char *buffer, size_t size, size_t repeats)
{
    while (repeats--) {
        for (size_t done = 0; done < size;) {
            const ssize_t got = pread(buffers.fd, buffer + done, size - done, (off_t)done);
            if (got < 0)
                fatal_errno("cannot read '%s'", buffers.path);
            if (got == 0)
                fatal("'%s' ends after %zu of its %zu bytes", buffers.path, done, size);
            done += (size_t)got;
        }
    }
}

void run_read(const struct job *job, size_t repeats)
{
    read_to(buffers.dst + job->task->dst, job->task->size, repeats);
}

size_t placed_offset(void)
{
    static _Alignas(PAGE_BYTES) char page[PAGE_BYTES];
    return (size_t)((char *)smartcopy_io_place(page, sizeof page, 0, 0) - page);
}

void run_placed_read(const struct job *job, size_t repeats)
{
    read_to(buffers.dst + placed_offset(), job->task->size, repeats);
}

void run_read_file(const struct job *job, size_t repeats)
{
    (void)job;
    while (repeats--) {
        void *const data = smartcopy_read_file(buffers.path, NULL);
        if (!data)
            fatal_errno("cannot read '%s'", buffers.path);
        smartcopy_io_free(data);
    }
}

void run_read_malloc(const struct job *job, size_t repeats)
{
    (void)job;
    while (repeats--) {
        struct stat status;
        const int fd = open(buffers.path, O_RDONLY | O_CLOEXEC);
        if (fd < 0 || fstat(fd, &status) != 0)
            fatal_errno("cannot read '%s'", buffers.path);
        const size_t room = (size_t)status.st_size + 1; /* so that a read can find the end */
        char *const data = malloc(room);
        ssize_t got = -1;
        for (size_t done = 0; data && (got = read(fd, data + done, room - done)) > 0;)
            done += (size_t)got;
        if (got < 0)
            fatal_errno("cannot read '%s'", buffers.path);
        close(fd);
        free(data);
    }
}
