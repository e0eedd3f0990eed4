#include "cli/measure/copies.h"

#include "cli/util/memory.h"
#include "cli/util/units.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

/* Aligned, so that an edit elsewhere does not move the loops and with them the figures. */
__attribute__((aligned(64))) void run_copies(void *copy_job, size_t repeats)
{
    const struct copy_job job = *(const struct copy_job *)copy_job;
    const struct copy_call *const end = job.calls + job.count;
    if (job.copy) {
        while (repeats--)
            for (const struct copy_call *call = job.calls; call < end; call++)
                job.copy(job.dst + call->dst, job.src + call->src, call->size);
        return;
    }
    planned_copy_fn *const copy = smartcopy_plan_copier(job.plan->kernel);
    while (repeats--)
        for (const struct copy_call *call = job.calls; call < end; call++)
            copy(job.dst + call->dst, job.src + call->src, call->size, job.plan);
}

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
