/* A kind of work is a few functions that time a routine on a task. Each says which members of the
 * task it heeds. Any failure ends the command. */
#ifndef CLI_RACE_WORK_H
#define CLI_RACE_WORK_H

#include "cli/race/routine.h"

/* Page-aligned, and touched so that no page fault falls into a measurement. All zero is empty. */
struct buffers {
    char *src, *dst;
    size_t src_size, dst_size;
    bool huge_pages; /* whether to ask for them */
};

/* Linux may grant more than it has, and then kill a process to find it. */
void check_fits_in_memory(size_t size);

/* Grows them to at least these sizes. They may move. */
void buffers_fit(struct buffers *buffers, size_t src_size, size_t dst_size);
void buffers_free(struct buffers *buffers);

struct task {
    size_t size;
    size_t src, dst;           /* offsets from a page boundary */
    size_t src_span, dst_span; /* the bytes that this end ranges over; 0 if it stays put */
    const void *input;         /* whatever else the work needs */
    struct buffers *buffers;   /* shared with other tasks, whose opening may move them */

    /* In one repeat. They start as 1 call of `size` bytes, and `open` corrects them. */
    size_t calls, bytes;
    void *state; /* the work's own */
};

struct job {
    struct task *task;
    struct routine routine;
    const struct work *work;
};

/* Only `run` is timed. Each but `open` may be NULL. */
struct work {
    void (*open)(struct task *task);
    void (*verify)(const struct job *job);  /* that the routine writes the right bytes */
    void (*prepare)(const struct job *job); /* before each turn */
    loop_fn *run;                           /* for routines without a loop of their own */
    void (*close)(struct task *task);
};

void task_open(struct task *task, const struct work *work, struct buffers *buffers);
void task_close(struct task *task, const struct work *work);

/* For works whose state is one block from malloc. */
void task_free_state(struct task *task);

/* Does a struct job, as timing.h asks of a contestant. */
void job_run(void *job, size_t repeats);

#endif
