#include "cli/bench/works.h"

#include "cli/util/memory.h"
#include "cli/util/message.h"
#include "cli/util/units.h"

#include <stdlib.h>
#include <string.h>

enum { PIECES = 8192, PIECES_JOINED = 512, OVERRUN = 16, LONGEST_PIECE = 64 << 10 };

struct pieces {
    struct iovec each[PIECES];
    unsigned short seed[3];
};

static size_t capacity_for(const struct task *task)
{
    return PIECES_JOINED * task->size + OVERRUN;
}

static void draw_pieces(const struct job *job)
{
    const struct task *const task = job->task;
    struct pieces *const pieces = task->state;
    for (struct iovec *piece = pieces->each; piece < pieces->each + PIECES; piece++) {
        piece->iov_base = task->buffers->src + (size_t)nrand48(pieces->seed) % task->src_span;
        piece->iov_len = 1 + (size_t)nrand48(pieces->seed) % task->size;
    }
}

static void open_pieces(struct task *task)
{
    if (task->size > LONGEST_PIECE)
        fatal("gather takes pieces of at most %s", size_label(LONGEST_PIECE).text);
    buffers_fit(task->buffers, task->src_span + task->size + OVERRUN, capacity_for(task));
    task->state = xcalloc(1, sizeof(struct pieces));
    task->calls = PIECES;
    task->bytes = PIECES * (1 + task->size) / 2;
    draw_pieces(&(struct job){.task = task});
}

const struct work scattered_pieces = {open_pieces, .prepare = draw_pieces,
                                      .close = task_free_state};

static void join_all(const struct job *job, size_t repeats, __typeof__(smartcopy_gather) *join)
{
    const struct task *const task = job->task;
    const struct pieces *const pieces = task->state;
    while (repeats--)
        for (size_t first = 0; first < PIECES; first += PIECES_JOINED)
            join(task->buffers->dst, capacity_for(task), &pieces->each[first], PIECES_JOINED);
}

static size_t memcpy_loop(void *dst, size_t capacity, const struct iovec *pieces, size_t count)
{
    (void)capacity;
    size_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        const struct iovec piece = pieces[i];
        memcpy((char *)dst + sum, piece.iov_base, piece.iov_len);
        sum += piece.iov_len;
    }
    return sum;
}

static size_t overrunning_loop(void *dst, size_t capacity, const struct iovec *pieces, size_t count)
{
    (void)capacity;
    size_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        const struct iovec piece = pieces[i];
        size_t at = 0;
        do {
            memcpy((char *)dst + sum + at, (const char *)piece.iov_base + at, OVERRUN);
            at += OVERRUN;
            __asm__("" : "+r"(at)); /* or the compiler may make a call to memcpy of the loop */
        } while (at < piece.iov_len);
        sum += piece.iov_len;
    }
    return sum;
}

void run_gather(const struct job *job, size_t repeats)
{
    join_all(job, repeats, smartcopy_gather);
}

void run_memcpy_loop(const struct job *job, size_t repeats)
{
    join_all(job, repeats, memcpy_loop);
}

void run_overrunning_loop(const struct job *job, size_t repeats)
{
    join_all(job, repeats, overrunning_loop);
}
