/* race LIB.so:SYMBOL... -- TRACE...: replays each trace, and prints how many times faster the first
 * routine is than libc's and each other one. A mix drawn at random hides what a branch predictor
 * learns from the order of real copies; a trace keeps it.
 *
 * A trace makes two rows: the calls alone, and each followed by a load of one of its bytes that the
 * next call waits for. The second is the worst that a program can do. */
#include "cli/race/race.h"

#include "bench/traces/trace.h"
#include "cli/race/calls.h"
#include "cli/report/report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 31, REPEATS = 2, BUFFER_BYTES = TRACE_WINDOW + TRACE_LONGEST };

static void open_trace(struct task *task)
{
    static struct traced_call traced[TRACE_CALLS];
    const char *const path = task->input;
    FILE *const file = fopen(path, "rb");
    if (!file)
        fatal_errno("%s", path);
    if (fread(traced, sizeof traced, 1, file) != 1)
        fatal("%s: a trace has %zu bytes", path, sizeof traced);
    fclose(file);

    struct call *const calls = calls_open(task, TRACE_CALLS);
    for (size_t i = 0; i < TRACE_CALLS; i++) {
        const struct traced_call call = traced[i];
        if (call.size > TRACE_LONGEST || larger(call.src, call.dst) >= TRACE_WINDOW)
            fatal("%s: call %zu is out of bounds", path, i);
        calls[i] = (struct call){call.size, call.src, call.dst};
        task->bytes += call.size;
    }
    buffers_fit(BUFFER_BYTES, BUFFER_BYTES);
}

static void clear_buffers(const struct job *job)
{
    (void)job;
    memset(buffers.src, 0, BUFFER_BYTES);
    memset(buffers.dst, 0, BUFFER_BYTES);
}

/* The byte is 0, which the CPU cannot know. Its place in the copy moves on with each call. */
__attribute__((aligned(64))) static void run_and_read_back(const struct job *job, size_t repeats)
{
    const struct task *const task = job->task;
    smartcopy_copy_fn *const copy = job->routine.copy;
    const struct call *const calls = task->state;
    char *const src = buffers.src, *const dst = buffers.dst;
    size_t byte = 0;
    while (repeats--)
        for (size_t i = 0; i < TRACE_CALLS; i++) {
            copy(dst + calls[i].dst, src + calls[i].src + byte, calls[i].size);
            byte = (uint8_t)dst[calls[i].dst + (uint8_t)(i * 157) * calls[i].size / 256];
        }
}

static const struct work alone = {open_trace, run_calls, .verify = verify_calls};
static const struct work read_back = {open_trace, run_and_read_back, verify_calls, clear_buffers};

static void print_results(const struct race *race)
{
    struct report *const report = report_new(), *const table = report_table(report);
    double logs[MAX_ROUTINES] = {0}, worst[MAX_ROUTINES] = {0};
    for (size_t r = 0; r < race->row_count; r++) {
        struct report *const line = report_object(table, NULL);
        report_text(line, "Trace", "%s", race->rows[r].label);
        report_figure(line, "ns", "%.1f", row_ns(&race->rows[r], 0).median);
        for (size_t i = 1; i < race->routine_count; i++) {
            const double speedup = row_speedup(&race->rows[r], i).median;
            report_figure(line, race->routines[i].name, "%.2f", speedup);
            logs[i] += log(speedup);
            worst[i] = r ? fmin(worst[i], speedup) : speedup;
        }
    }
    for (size_t i = 1; i < race->routine_count; i++)
        report_note(report, "Over %s: geomean %.2f, worst %.2f", race->routines[i].name,
                    exp(logs[i] / (double)race->row_count), worst[i]);
    report_finish(report, stdout, false);
}

int main(int argc, char **argv)
{
    struct race race = {.rounds = ROUNDS, .turn.repeats = REPEATS};
    int arg = 1;
    for (; arg < argc && strcmp(argv[arg], "--") != 0; arg++) {
        if (race.routine_count == MAX_ROUTINES - 1)
            fatal("at most %d routines can race", MAX_ROUTINES - 1);
        race.routines[race.routine_count++] = routine_peer(argv[arg], OPERATION_COPY);
    }
    if (!race.routine_count || ++arg >= argc)
        fatal("usage: race LIB.so:SYMBOL... -- TRACE...");
    race.routines[race.routine_count++] = routine_named("libc", OPERATION_COPY);

    for (; arg < argc; arg++) {
        race_add(&race, (struct task){&alone, .input = argv[arg]}, basename(argv[arg]));
        race_add(&race, (struct task){&read_back, .input = argv[arg]},
                 formatted("%s, read back", basename(argv[arg])));
    }
    pin_to_core();
    race_run(&race);
    print_results(&race);
    free(race.rows);
    return EXIT_SUCCESS;
}
