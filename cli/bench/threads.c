#include "cli/bench/works.h"

#include "cli/race/reads.h"
#include "cli/util/memory.h"

#include <smartcopy/io.h>
#include <string.h>
#include <sys/mman.h>

static const struct transfer *transfer_of(const struct task *task)
{
    return task->input;
}

static void open_transfer(struct task *task)
{
    const bool reads = transfer_of(task)->reads;
    if (reads) {
        struct task file = {.size = task->size};
        task_open(&file, &whole_file_reads, NULL);
        task->state = file.state;
    }
    buffers_fit(task->buffers, reads ? 0 : task->size, task->dst + task->size);
}

static void close_transfer(struct task *task)
{
    if (transfer_of(task)->reads)
        task_close(task, &whole_file_reads);
}

/* Other rows share the buffer, so a warm one makes sure of that too. */
static void prepare_transfer(const struct job *job)
{
    const struct task *const task = job->task;
    const struct buffers *const buffers = task->buffers;
    if (!transfer_of(task)->fresh)
        smartcopy_prefault(buffers->dst, task->dst + task->size);
    else if (mmap(buffers->dst, buffers->dst_size, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
        fatal_errno("cannot map fresh memory");
}

const struct work large_transfers = {open_transfer, .prepare = prepare_transfer,
                                     .close = close_transfer};

static void transfer_on(const struct job *job, size_t repeats, unsigned threads)
{
    const struct task *const task = job->task;
    const struct open_file *const file = task->state;
    char *const dst = task->buffers->dst + task->dst;
    while (repeats--)
        if (!transfer_of(task)->reads)
            smartcopy_parallel_copy(dst, task->buffers->src, task->size, threads);
        else if (smartcopy_parallel_read(file->fd, dst, task->size, 0, threads) < 0)
            fatal_errno("cannot read the test file");
}

void run_on_threads(const struct job *job, size_t repeats)
{
    transfer_on(job, repeats, 0);
}

void run_on_one_thread(const struct job *job, size_t repeats)
{
    transfer_on(job, repeats, 1);
}

void run_in_libc(const struct job *job, size_t repeats)
{
    const struct task *const task = job->task;
    if (transfer_of(task)->reads)
        run_read(job, repeats);
    else
        while (repeats--)
            memcpy(task->buffers->dst + task->dst, task->buffers->src, task->size);
}
