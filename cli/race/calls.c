#include "cli/race/calls.h"

#include <stdlib.h>

enum { MALLOC_ALIGNMENT = 16 };

/* A list ends, and so does its verifying, at whichever limit it reaches first. */
enum { MAX_CALLS = 1 << 16, MAX_MIX_BYTES = 128 << 20 };
enum { VERIFIED_CALLS = 256, VERIFIED_BYTES = 8 << 20 };

/* In integers, since an empty copy may be from or to NULL. */
static void *at(const char *buffer, size_t offset)
{
    return (void *)((uintptr_t)buffer + offset);
}

static char *source_of(const struct task *task)
{
    return task->in_one_buffer ? buffers.dst : buffers.src;
}

/* Aligned, since a loop that straddles two cache lines adds a cycle to each call on a Zen 3. */
#define MAKE_CALLS(expression)                                              \
    __asm__ volatile(".p2align 6");                                         \
    for (const struct call *call = first; repeats; repeats--, call = first) \
        do                                                                  \
            (expression);                                                   \
    while (++call < end)

void run_calls(const struct job *job, size_t repeats)
{
    const struct task *const task = job->task;
    const struct routine routine = job->routine;
    const struct call *const first = task->state;
    const struct call *const end = first + task->calls;
    const char *const src = source_of(task), *const dst = buffers.dst;
    const struct plan *const plan = routine.plan;
    if (routine.operation == OPERATION_COPY && !plan) {
        MAKE_CALLS(routine.copy(at(dst, call->dst), at(src, call->src), call->size));
    } else if (routine.operation == OPERATION_COPY) {
        planned_copy_fn *const copy = smartcopy_plan_copier(plan->kernel);
        MAKE_CALLS(copy(at(dst, call->dst), at(src, call->src), call->size, plan));
    } else if (!plan) {
        MAKE_CALLS(routine.fill(at(dst, call->dst), 0, call->size));
    } else {
        planned_fill_fn *const fill = smartcopy_plan_filler(plan->kernel);
        MAKE_CALLS(fill(at(dst, call->dst), 0, call->size, plan));
    }
}

void verify_calls(const struct job *job)
{
    const struct task *const task = job->task;
    const struct call *const calls = task->state;
    size_t bytes = 0;
    for (size_t i = 0; i < smaller(task->calls, VERIFIED_CALLS) && bytes < VERIFIED_BYTES; i++) {
        routine_verify(job->routine, at(buffers.dst, calls[i].dst),
                       at(source_of(task), calls[i].src), calls[i].size);
        bytes += calls[i].size;
    }
}

/* Steps of the golden ratio stay clear of the latest places for longest. */
static size_t moved_on(size_t offset, size_t span)
{
    const size_t pages = span / PAGE_BYTES;
    if (pages < 2)
        return offset;
    offset += (size_t)((double)pages * 0.6180339887) * PAGE_BYTES;
    return offset < span ? offset : offset - pages * PAGE_BYTES;
}

void move_calls_on(const struct job *job)
{
    const struct task *const task = job->task;
    struct call *const calls = task->state;
    for (struct call *call = calls; call < calls + task->calls; call++) {
        call->src = moved_on(call->src, task->src_span);
        call->dst = moved_on(call->dst, task->dst_span);
    }
}

struct call *calls_open(struct task *task, size_t count)
{
    task->calls = count;
    task->bytes = count * task->size;
    return task->state = xcalloc(count, sizeof(struct call));
}

static void open_same(struct task *task)
{
    struct call *const calls = calls_open(task, task->calls);
    for (size_t i = 0; i < task->calls; i++)
        calls[i] = (struct call){task->size, task->src, task->dst};
    if (task->in_one_buffer)
        buffers_fit(0, larger(task->src, task->dst) + task->size);
    else
        buffers_fit(task->src + task->size, task->dst + task->size);
}

const struct work same_calls = {open_same, run_calls, .verify = verify_calls};

static size_t draw_place(size_t span, size_t alignment, unsigned short seed[3])
{
    return (size_t)(erand48(seed) * (double)span) & -alignment;
}

/* Returns the largest size drawn. */
static size_t draw_mix(struct task *task)
{
    const struct histogram *const histogram = task->input;
    struct call *const calls = calls_open(task, MAX_CALLS);
    unsigned short seed[3] = {1, 2, 3};
    size_t largest = 0;
    task->calls = task->bytes = 0;
    while (task->calls < MAX_CALLS && task->bytes < MAX_MIX_BYTES) {
        struct call *const call = &calls[task->calls++];
        call->size = distribution_draw(&histogram->sizes, seed);
        call->src =
            draw_place(task->src_span, distribution_draw(&histogram->alignments, seed), seed);
        call->dst =
            draw_place(task->dst_span, distribution_draw(&histogram->alignments, seed), seed);
        task->bytes += call->size;
        largest = larger(largest, call->size);
    }
    return largest;
}

static void open_mixed(struct task *task)
{
    const size_t largest = draw_mix(task);
    buffers_fit(task->src_span + largest, task->dst_span + largest);
}

const struct work mixed_calls = {open_mixed, run_calls, .verify = verify_calls};
const struct work roaming_mixed_calls = {open_mixed, run_calls, verify_calls, move_calls_on};

/* A chain goes to and fro between the halves of one buffer. */
static void open_chain(struct task *task)
{
    const size_t reach = task->dst_span + draw_mix(task);
    const size_t half = reach + padding_to(reach, PAGE_BYTES);
    struct call *const calls = task->state;
    for (size_t i = 0; i < task->calls; i++) {
        calls[i].src = i ? calls[i - 1].dst : half;
        calls[i].dst += i % 2 * half;
    }
    buffers_fit(0, 2 * half);
}

struct task chain_task(const struct histogram *histogram)
{
    static const struct work work = {open_chain, run_calls, .verify = verify_calls};
    return (struct task){&work, .dst_span = 8 * KIB, .in_one_buffer = true, .input = histogram};
}

static void open_cold(struct task *task)
{
    struct call *const calls = calls_open(task, task->calls);
    /* Each way starts elsewhere, so that it finds nothing that the last one left in the cache. */
    unsigned short seed[3] = {!task->src_span, !task->dst_span, 3};
    for (struct call *call = calls; call < calls + task->calls; call++) {
        call->size = task->size;
        call->src = draw_place(task->src_span, MALLOC_ALIGNMENT, seed);
        call->dst = draw_place(task->dst_span, MALLOC_ALIGNMENT, seed);
    }
    buffers_fit(task->src_span + task->size, task->dst_span + task->size);
}

struct task cold_task(enum cold_way way, size_t size, size_t span, size_t bytes)
{
    static const struct work work = {open_cold, run_calls, verify_calls, move_calls_on};
    return (struct task){&work, size, .src_span = way == WARM_TO_COLD ? 0 : span,
                         .dst_span = way == COLD_TO_WARM ? 0 : span,
                         .calls = smaller(smaller(span, bytes) / size, MAX_CALLS)};
}
