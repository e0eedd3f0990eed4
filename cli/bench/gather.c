/* smartcopy_gather, beside what a user would write in its place. A piece counts as a call. Each
 * turn has new ones, so that neither the branch predictor nor the cache learns them. */
#include "cli/bench/bench.h"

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
        piece->iov_base = buffers.src + (size_t)nrand48(pieces->seed) % task->src_span;
        piece->iov_len = 1 + (size_t)nrand48(pieces->seed) % task->size;
    }
}

static void open_pieces(struct task *task)
{
    if (task->size > LONGEST_PIECE)
        fatal("gather takes pieces of at most %s", size_label(LONGEST_PIECE).text);
    buffers_fit(task->src_span + task->size + OVERRUN, capacity_for(task));
    task->state = xcalloc(1, sizeof(struct pieces));
    task->calls = PIECES;
    task->bytes = PIECES * (1 + task->size) / 2;
}

static void join_all(const struct job *job, size_t repeats, __typeof__(smartcopy_gather) *join)
{
    const struct task *const task = job->task;
    const struct pieces *const pieces = task->state;
    while (repeats--)
        for (size_t first = 0; first < PIECES; first += PIECES_JOINED)
            join(buffers.dst, capacity_for(task), &pieces->each[first], PIECES_JOINED);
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

/* It moves 16 bytes at a time, past the end of each piece. */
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

static void run_gather(const struct job *job, size_t repeats)
{
    join_all(job, repeats, smartcopy_gather);
}

static void run_memcpy_loop(const struct job *job, size_t repeats)
{
    join_all(job, repeats, memcpy_loop);
}

static void run_overrunning_loop(const struct job *job, size_t repeats)
{
    join_all(job, repeats, overrunning_loop);
}

static const char *gather_rows(struct race *race, size_t size)
{
    static const struct work work = {open_pieces, .prepare = draw_pieces};
    for (const size_t *pool = SIZES(256 * KIB, 8 * MIB, 512 * MIB); *pool; pool++)
        race_add(race, (struct task){&work, size, .src_span = *pool},
                 formatted("1 B to %s, from %s", size_label(size).text, size_label(*pool).text));
    return "One piece of many, at random places in a pool";
}

/* clang-format off */
const struct suite gather_suite = {
    "gather", "smartcopy_gather beside a loop of memcpy, and of 16-byte moves that overrun",
    "pieces and pool", gather_rows, SIZES(16, 64, 256, 1000), SIZES(64),
    ROUTINES({"gather", .run = run_gather}, {"memcpy", .run = run_memcpy_loop},
             {"overrun", .run = run_overrunning_loop}),
    .turn.repeats = 1, .traits = IN_NANOSECONDS, .options = OPTION_SIZE};
/* clang-format on */
