#include "cli/race/race.h"

#include "cli/util/memory.h"
#include "cli/util/terminal.h"

#include <stdlib.h>

/* The usual turn has about this many bytes, a call counting as more. */
enum { TURN_BYTES = 8 << 20, CALL_BYTES = 100 };

void race_add(struct race *race, const struct work *work, struct task task, const char *label, ...)
{
    va_list arguments;
    va_start(arguments, label);
    race->rows = xreallocarray(race->rows, race->row_count + 1, sizeof *race->rows);
    race->rows[race->row_count++] =
        (struct row){.label = xvasprintf(label, arguments), .work = work, .task = task};
    va_end(arguments);
}

static void prepare_job(void *any)
{
    const struct job *const job = any;
    if (job->work->prepare)
        job->work->prepare(job);
}

static void open_row(const struct race *race, struct row *row, struct buffers *buffers)
{
    const struct work *const work = row->work;
    task_open(&row->task, work, buffers);
    const bool is_usual = !race->turn.repeats && race->turn.seconds == 0;
    const size_t repeats = is_usual
                               ? 1 + TURN_BYTES / (row->task.bytes + row->task.calls * CALL_BYTES)
                               : race->turn.repeats;
    for (size_t i = 0; i < race->routine_count; i++) {
        row->jobs[i] = (struct job){&row->task, race->routines[i], work};
        row->contestants[i] =
            (struct contestant){job_run, &row->jobs[i], prepare_job, .repeats = repeats};
        if (race->verifies && work->verify)
            work->verify(&row->jobs[i]);
    }
    if (is_usual)
        job_run(&row->jobs[0], repeats); /* to warm the caches */
}

void race_run(struct race *race, struct buffers *buffers)
{
    const size_t group = race->mixes_rows ? race->row_count : 1;
    for (size_t first = 0; first < race->row_count; first += group) {
        struct row *const rows = &race->rows[first];
        for (size_t i = 0; i < group; i++)
            open_row(race, &rows[i], buffers);
        for (size_t round = 0; round < race->rounds; round++) {
            if (race->progress)
                progress_show(race->progress, first * race->rounds + round * group,
                              race->row_count * race->rounds);
            for (size_t i = 0; i < group; i++)
                take_turns(rows[i].contestants, race->routine_count, 1, race->turn.seconds);
        }
        for (size_t i = 0; i < group; i++)
            task_close(&rows[i].task, rows[i].work);
    }
    if (race->progress)
        progress_clear();
}

void race_free(struct race *race)
{
    for (size_t i = 0; i < race->row_count; i++)
        free(race->rows[i].label);
    free(race->rows);
}

double row_bytes(const struct row *row)
{
    return (double)row->task.bytes / (double)row->task.calls;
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
