/* One large copy, or one read of a cached file, on as many threads as pay. */
#include "cli/bench/bench.h"
#include "cli/race/reads.h"

#include <smartcopy/io.h>
#include <string.h>
#include <sys/mman.h>

/* A task's input. */
static const struct transfer {
    const char *label;
    bool reads;
    bool fresh; /* the destination is mapped anew for each turn, which is one repeat */
    size_t dst;
} transfers[] = {
    {"copy, warm", false, false, 0},        {"copy, fresh", false, true, 0},
    {"read, warm", true, false, 0},         {"read, fresh", true, true, 0},
    {"read, warm at +16", true, false, 16}, /* on the cliff, as from malloc */
};

static const struct transfer *transfer_of(const struct task *task)
{
    return task->input;
}

static void open_transfer(struct task *task)
{
    (transfer_of(task)->reads ? buffer_reads : same_calls).open(task);
}

/* Other rows share the buffer, so a warm one makes sure of that too. */
static void prepare_transfer(const struct job *job)
{
    if (!transfer_of(job->task)->fresh)
        smartcopy_prefault(buffers.dst, job->task->dst + job->task->size);
    else if (mmap(buffers.dst, buffers.dst_size, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
        fatal_errno("cannot map fresh memory");
}

static void transfer_on(const struct task *task, size_t repeats, unsigned threads)
{
    char *const dst = buffers.dst + task->dst;
    while (repeats--)
        if (!transfer_of(task)->reads)
            smartcopy_parallel_copy(dst, buffers.src, task->size, threads);
        else if (smartcopy_parallel_read(buffers.fd, dst, task->size, 0, threads) < 0)
            fatal_errno("cannot read the test file");
}

static void run_on_threads(const struct job *job, size_t repeats)
{
    transfer_on(job->task, repeats, 0);
}

static void run_on_one_thread(const struct job *job, size_t repeats)
{
    transfer_on(job->task, repeats, 1);
}

static void run_in_libc(const struct job *job, size_t repeats)
{
    (transfer_of(job->task)->reads ? run_read : run_calls)(job, repeats);
}

static const char *thread_rows(struct race *race, size_t size)
{
    static const struct work work = {open_transfer, .prepare = prepare_transfer};
    for (const struct transfer *row = transfers; row < transfers + COUNT_OF(transfers); row++)
        race_add(race, (struct task){&work, size, .dst = row->dst, .input = row},
                 formatted("%s %s", size_label(size).text, row->label));
    return "One copy or read on several threads";
}

/* clang-format off */
const struct suite threads_suite = {
    "threads", "smartcopy_parallel_copy and _read, into warm and fresh memory",
    "size and work", thread_rows, SIZES(2 * MIB, 8 * MIB, 48 * MIB, 256 * MIB), SIZES(48 * MIB),
    ROUTINES({"parallel", .run = run_on_threads}, {"one_thread", .run = run_on_one_thread},
             {"libc", .copy = memcpy, .run = run_in_libc}),
    .turn.repeats = 1, .traits = LONG_TURNS | ALL_CORES, .options = OPTION_SIZE};
/* clang-format on */
