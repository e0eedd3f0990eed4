#include "cli/bench/works.h"

#include "cli/util/memory.h"
#include "cli/util/units.h"

#include <stdlib.h>

/* Between two visits to a hot set, this many times its size goes into the ring. */
enum { BURST_FACTOR = 8 };

struct line {
    _Alignas(LINE_BYTES) struct line *next;
};

struct ring {
    size_t next_slot;
    const struct line *hot_set; /* in the source buffer, past the payload */
};

void *stream_and_fence(void *dst, const void *src, size_t n)
{
    smartcopy_stream(dst, src, n);
    smartcopy_stream_fence();
    return dst;
}

static void open_ring(struct task *task)
{
    if (task->dst + task->size > task->dst_span)
        fatal("a ring of %s cannot take payloads of %s at offset %zu",
              size_label(task->dst_span).text, size_label(task->size).text, task->dst);
    buffers_fit(task->buffers, task->src + task->size + PAGE_BYTES + task->src_span,
                task->dst_span);
    task->state = xcalloc(1, sizeof(struct ring));
}

static void verify_payload(const struct job *job)
{
    const struct task *const task = job->task;
    routine_verify(job->routine, task->buffers->dst + task->dst, task->buffers->src + task->src,
                   task->size);
}

static void write_ring(const struct job *job, size_t repeats)
{
    const struct task task = *job->task;
    smartcopy_copy_fn *const copy = job->routine.copy;
    char *const slots = task.buffers->dst + task.dst, *const payload = task.buffers->src + task.src;
    const size_t stride = task.size + padding_to(task.size, LINE_BYTES);
    struct ring *const ring = task.state;
    size_t slot = ring->next_slot;
    for (; repeats--; slot += stride) {
        if (slot + task.dst + task.size > task.dst_span)
            slot = 0;
        copy(slots + slot, payload, task.size);
    }
    smartcopy_stream_fence();
    ring->next_slot = slot;
}

const struct work ring_writes = {open_ring, verify_payload, .run = write_ring,
                                 .close = task_free_state};

/* One cycle through all the lines in a scattered order, which no prefetcher follows. */
static void open_hot_set(struct task *task)
{
    open_ring(task);
    task->calls = task->src_span / LINE_BYTES;
    task->bytes = task->calls * LINE_BYTES;
    const size_t payload_end = task->src + task->size;
    struct line *const lines =
        (void *)(task->buffers->src + payload_end + padding_to(payload_end, PAGE_BYTES));
    unsigned short seed[3] = {1, 2, 3};
    lines[0].next = &lines[0];
    for (size_t i = 1; i < task->calls; i++) {
        struct line *const before = &lines[(size_t)nrand48(seed) % i];
        lines[i].next = before->next;
        before->next = &lines[i];
    }
    ((struct ring *)task->state)->hot_set = lines;
}

static void visit_hot_set(const struct job *job, size_t repeats)
{
    const struct task *const task = job->task;
    const volatile struct line *line = ((const struct ring *)task->state)->hot_set;
    for (size_t loads = repeats * task->calls; loads; loads--)
        line = line->next;
}

static void warm_then_write(const struct job *job)
{
    visit_hot_set(job, 2);
    if (job->routine.copy)
        write_ring(job, 1 + BURST_FACTOR * job->task->src_span / job->task->size);
}

const struct work hot_set_loads = {open_hot_set, .prepare = warm_then_write, .run = visit_hot_set,
                                   .close = task_free_state};
