#include "cli/race/calls.h"

#include "cli/race/histogram.h"
#include "cli/util/memory.h"

#include <stdlib.h>

enum { REPEATED_CALLS = 8, MALLOC_ALIGNMENT = 16 };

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
    const struct call_list *const list = task->state;
    return list->in_one_buffer ? task->buffers->dst : task->buffers->src;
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
    const struct call *const first = ((const struct call_list *)task->state)->calls;
    const struct call *const end = first + task->calls;
    const char *const src = source_of(task), *const dst = task->buffers->dst;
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
    const struct call *const calls = ((const struct call_list *)task->state)->calls;
    size_t bytes = 0;
    for (size_t i = 0; i < smaller(task->calls, VERIFIED_CALLS) && bytes < VERIFIED_BYTES; i++) {
        routine_verify(job->routine, at(task->buffers->dst, calls[i].dst),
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
    struct call_list *const list = task->state;
    for (struct call *call = list->calls; call < list->calls + task->calls; call++) {
        call->src = moved_on(call->src, task->src_span);
        call->dst = moved_on(call->dst, task->dst_span);
    }
}

struct call_list *call_list_open(struct task *task, size_t count)
{
    task->calls = count;
    task->bytes = count * task->size;
    task->state = xcalloc(1, sizeof(struct call_list) + count * sizeof(struct call));
    return task->state;
}

static void repeat_call(struct task *task, size_t count, bool in_one_buffer)
{
    struct call_list *const list = call_list_open(task, task->size < MIB ? count : 1);
    list->in_one_buffer = in_one_buffer;
    for (size_t i = 0; i < task->calls; i++)
        list->calls[i] = (struct call){task->size, task->src, task->dst};
    if (in_one_buffer)
        buffers_fit(task->buffers, 0, larger(task->src, task->dst) + task->size);
    else
        buffers_fit(task->buffers, task->src + task->size, task->dst + task->size);
}

static void open_one(struct task *task)
{
    repeat_call(task, 1, false);
}

static void open_repeated(struct task *task)
{
    repeat_call(task, REPEATED_CALLS, false);
}

static void open_overlapping(struct task *task)
{
    repeat_call(task, REPEATED_CALLS, true);
}

static size_t draw_place(size_t span, size_t alignment, unsigned short seed[3])
{
    return (size_t)(erand48(seed) * (double)span) & -alignment;
}

/* Returns the largest size drawn. */
static size_t draw_mix(struct task *task)
{
    const struct histogram *const histogram = task->input;
    struct call *const calls = call_list_open(task, MAX_CALLS)->calls;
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
    buffers_fit(task->buffers, task->src_span + largest, task->dst_span + largest);
}

/* A chain goes to and fro between the halves of one buffer. */
static void open_chained(struct task *task)
{
    const size_t reach = task->dst_span + draw_mix(task);
    const size_t half = reach + padding_to(reach, PAGE_BYTES);
    struct call_list *const list = task->state;
    list->in_one_buffer = true;
    for (size_t i = 0; i < task->calls; i++) {
        list->calls[i].src = i ? list->calls[i - 1].dst : half;
        list->calls[i].dst += i % 2 * half;
    }
    buffers_fit(task->buffers, 0, 2 * half);
}

struct task cold_task(enum cold_way way, size_t size, size_t span, const size_t *turn_bytes)
{
    return (struct task){.size = size,
                         .src_span = way == WARM_TO_COLD ? 0 : span,
                         .dst_span = way == COLD_TO_WARM ? 0 : span,
                         .input = turn_bytes};
}

static void open_scattered(struct task *task)
{
    const size_t bytes =
        smaller(larger(task->src_span, task->dst_span), *(const size_t *)task->input);
    const size_t count = smaller(larger(bytes / task->size, 1), MAX_CALLS);
    struct call *const calls = call_list_open(task, count)->calls;
    /* Each way starts elsewhere, so that it finds nothing that the last one left in the cache. */
    unsigned short seed[3] = {!task->src_span, !task->dst_span, 3};
    for (struct call *call = calls; call < calls + count; call++) {
        call->size = task->size;
        call->src = draw_place(task->src_span, MALLOC_ALIGNMENT, seed);
        call->dst = draw_place(task->dst_span, MALLOC_ALIGNMENT, seed);
    }
    buffers_fit(task->buffers, task->src_span + task->size, task->dst_span + task->size);
}

#define OF_CALLS .verify = verify_calls, .run = run_calls, .close = task_free_state

const struct work one_call = {open_one, OF_CALLS};
const struct work repeated_calls = {open_repeated, OF_CALLS};
const struct work overlapping_calls = {open_overlapping, OF_CALLS};
const struct work mixed_calls = {open_mixed, OF_CALLS};
const struct work roaming_mixed_calls = {open_mixed, .prepare = move_calls_on, OF_CALLS};
const struct work chained_calls = {open_chained, OF_CALLS};
const struct work scattered_calls = {open_scattered, .prepare = move_calls_on, OF_CALLS};
