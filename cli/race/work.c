#include "cli/race/work.h"

#include "cli/util/memory.h"
#include "cli/util/units.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void check_fits_in_memory(size_t size)
{
    const size_t installed_pages = (size_t)sysconf(_SC_PHYS_PAGES);
    if (size / (size_t)sysconf(_SC_PAGESIZE) > installed_pages / 3)
        fatal("%s is over a third of this machine's memory", size_label(size).text);
}

static void grow(char **start, size_t *size, size_t new_size, bool huge_pages)
{
    if (new_size <= *size)
        return;
    check_fits_in_memory(new_size);
    *start = *size
                 ? mremap(*start, *size, new_size, MREMAP_MAYMOVE)
                 : mmap(NULL, new_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (*start == MAP_FAILED)
        fatal_errno("cannot allocate %s", size_label(new_size).text);
    if (huge_pages)
        madvise(*start, new_size, MADV_HUGEPAGE);
    memset(*start + *size, 1, new_size - *size);
    *size = new_size;
}

void buffers_fit(struct buffers *buffers, size_t src_size, size_t dst_size)
{
    grow(&buffers->src, &buffers->src_size, src_size, buffers->huge_pages);
    grow(&buffers->dst, &buffers->dst_size, dst_size, buffers->huge_pages);
}

void buffers_free(struct buffers *buffers)
{
    if (buffers->src)
        munmap(buffers->src, buffers->src_size);
    if (buffers->dst)
        munmap(buffers->dst, buffers->dst_size);
    *buffers = (struct buffers){0};
}

void task_open(struct task *task, const struct work *work, struct buffers *buffers)
{
    task->buffers = buffers;
    task->calls = 1;
    task->bytes = task->size;
    work->open(task);
}

void task_close(struct task *task, const struct work *work)
{
    if (work->close)
        work->close(task);
}

void task_free_state(struct task *task)
{
    free(task->state);
}

void job_run(void *any, size_t repeats)
{
    const struct job *const job = any;
    (job->routine.run ? job->routine.run : job->work->run)(job, repeats);
}
