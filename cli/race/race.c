#include "cli/race/race.h"

#include "cli/util/terminal.h"

#include <stdlib.h>

/* The usual turn has about this many bytes, a call counting as more. */
enum { TURN_BYTES = 8 << 20, CALL_BYTES = 100 };

static void run_job(void *any, size_t repeats)
{
    const struct job *const job = any;
    (job->routine.run ? job->routine.run : job->task->work->run)(job, repeats);
}

static void prepare_job(void *any)
{
    const struct job *const job = any;
    if (job->task->work->prepare)
        job->task->work->prepare(job);
}

void task_open(struct task *task)
{
    task->calls = larger(task->calls, 1);
    task->bytes = task->calls * task->size;
    task->work->open(task);
}

double task_seconds(struct task *task, struct routine routine, size_t repeats)
{
    return seconds_of(run_job, &(struct job){task, routine}, repeats);
}

void race_add(struct race *race, struct task task, const char *label)
{
    race->rows = xreallocarray(race->rows, race->row_count + 1, sizeof *race->rows);
    race->rows[race->row_count++] = (struct row){formatted("%s", label), .task = task};
}

static void open_row(const struct race *race, struct row *row)
{
    struct task *const task = &row->task;
    task_open(task);
    const bool is_usual = !race->turn.repeats && race->turn.seconds == 0;
    const size_t repeats =
        is_usual ? 1 + TURN_BYTES / (task->bytes + task->calls * CALL_BYTES) : race->turn.repeats;
    for (size_t i = 0; i < race->routine_count; i++) {
        row->jobs[i] = (struct job){task, race->routines[i]};
        row->contestants[i] =
            (struct contestant){run_job, &row->jobs[i], prepare_job, .repeats = repeats};
        if (task->work->verify)
            task->work->verify(&row->jobs[i]);
    }
    if (is_usual)
        run_job(&row->jobs[0], repeats); /* to warm the caches */
}

void race_run(struct race *race)
{
    const size_t group = race->mixes_rows ? race->row_count : 1;
    for (size_t first = 0; first < race->row_count; first += group) {
        struct row *const rows = &race->rows[first];
        for (size_t i = 0; i < group; i++)
            open_row(race, &rows[i]);
        for (size_t round = 0; round < race->rounds; round++) {
            if (race->progress)
                progress_show(race->progress, first * race->rounds + round * group,
                              race->row_count * race->rounds);
            for (size_t i = 0; i < group; i++)
                take_turns(rows[i].contestants, race->routine_count, 1, race->turn.seconds);
        }
        for (size_t i = 0; i < group; i++)
            free(rows[i].task.state);
    }
    if (race->progress)
        progress_clear();
}

struct spread row_ns(const struct row *row, size_t routine)
{
    const struct spread seconds = contestant_seconds(&row->contestants[routine]);
    const double factor = 1e9 / (double)row->task.calls;
    return (struct spread){seconds.low * factor, seconds.median * factor, seconds.high * factor};
}

struct spread row_speedup(const struct row *row, size_t routine)
{
    return contestant_speedup(&row->contestants[0], &row->contestants[routine]);
}
