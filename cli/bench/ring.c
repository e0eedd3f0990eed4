/* What smartcopy_stream is for: filling a ring of `dst_span` bytes fast, and sparing a hot set of
 * `src_span`. The routines share the ring, so that none finds its slots cached. */
#include "cli/bench/bench.h"
#include "cli/host/host.h"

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

/* For a producer that publishes each payload by itself. */
static void *stream_and_fence(void *dst, const void *src, size_t n)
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
    buffers_fit(task->src + task->size + PAGE_BYTES + task->src_span, task->dst_span);
    task->state = xcalloc(1, sizeof(struct ring));
}

static void verify_payload(const struct job *job)
{
    const struct task *const task = job->task;
    routine_verify(job->routine, buffers.dst + task->dst, buffers.src + task->src, task->size);
}

static void write_ring(const struct job *job, size_t repeats)
{
    const struct task task = *job->task;
    smartcopy_copy_fn *const copy = job->routine.copy;
    char *const slots = buffers.dst + task.dst, *const payload = buffers.src + task.src;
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

struct task ring_task(size_t size)
{
    static const struct work work = {open_ring, write_ring, .verify = verify_payload};
    return (struct task){&work, size, request.src_offset, request.dst_offset,
                         .dst_span = request.ring_size};
}

static const char *ring_rows(struct race *race, size_t size)
{
    race_add(race, ring_task(size), size_label(size).text);
    return formatted("Payloads into a ring of %s", size_label(request.ring_size).text);
}

/* One cycle through all the lines in a scattered order, which no prefetcher follows. */
static void open_hot_set(struct task *task)
{
    open_ring(task);
    task->calls = task->src_span / LINE_BYTES;
    task->bytes = task->calls * LINE_BYTES;
    const size_t payload_end = task->src + task->size;
    struct line *const lines =
        (void *)(buffers.src + payload_end + padding_to(payload_end, PAGE_BYTES));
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

static const char *hot_set_rows(struct race *race, size_t size)
{
    (void)size;
    static const struct work work = {open_hot_set, visit_hot_set, .prepare = warm_then_write};
    struct task task =
        ring_task(request.size_count ? request.sizes[request.size_count / 2] : 4 * KIB);
    task.work = &work;
    const struct cpu *const cpu = &host_get()->cpu;
    /* A hypervisor may report any size of cache, or none. */
    const size_t hot_sets[] = {smaller(larger((size_t)cpu->l2 / 2, 128 * KIB), MIB),
                               smaller(larger((size_t)cpu->l3 / 8, 2 * MIB), 4 * MIB)};
    for (size_t i = 0; i < COUNT_OF(hot_sets); i++) {
        task.src_span = hot_sets[i];
        race_add(race, task, size_label(hot_sets[i]).text);
    }
    return formatted("One load from a hot set, after a burst of %s payloads",
                     size_label(task.size).text);
}

/* clang-format off */
const struct suite ring_suite = {
    "ring", "smartcopy_stream beside memcpy: throughput, and the harm to a hot working set",
    "payload", ring_rows, SIZES(2 * KIB, 4 * KIB, 8 * KIB),
    .routines = ROUTINES({"stream", .copy = smartcopy_stream},
                         {"stream+fence", .copy = stream_and_fence}),
    .turn.seconds = 8 * TURN_SECONDS, /* plain stores leave their write-backs to the next turn */
    .traits = SHOWS_REP, .options = OPTION_PEERS | OPTION_SIZE | OPTION_OFFSETS | OPTION_RING,
    .then = &(const struct suite){
        "hot_set", NULL, "hot set", hot_set_rows,
        .routines = ROUTINES({"stream", .copy = smartcopy_stream}, {.name = "no copies"}),
        .turn.repeats = 1, .traits = SHOWS_REP | IN_NANOSECONDS, .options = OPTION_PEERS}};
/* clang-format on */
