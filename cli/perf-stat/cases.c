#include "cli/perf-stat/cases.h"

#include "cli/host/paths.h"
#include "cli/race/race.h"
#include "cli/race/reads.h"
#include "cli/util/capture.h"
#include "cli/util/memory.h"
#include "cli/util/units.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FILE_SIZE = 64 << 20, MALLOC_OFFSET = 16 };

enum perf_work { WORK_COPY, WORK_READ, WORK_WHOLE_FILE };

static const struct perf_case {
    const char *title;
    enum perf_work work;
    size_t size, dst_offset;
} cases[CASE_COUNT] = {
    {"2111 B at d = 1, just below glibc's threshold", WORK_COPY, 2111, 1},
    {"2113 B at d = 0", WORK_COPY, 2113, 0},
    {"2113 B at d = 1", WORK_COPY, 2113, 1},
    {"2113 B at d = 15", WORK_COPY, 2113, 15},
    {"4096 B at d = 1, as when dst = src + 32769", WORK_COPY, 4096, 1},
    {"524287 B at d = 0", WORK_COPY, 524287, 0},
    {"524287 B at d = 15", WORK_COPY, 524287, 15},
    {"read() of 64 MiB: to page + 16 as from malloc, and to where smartcopy_io_place says",
     WORK_READ, FILE_SIZE, MALLOC_OFFSET},
    {"A whole file of 64 MiB: with malloc and read(), and with smartcopy_read_file",
     WORK_WHOLE_FILE, FILE_SIZE, 0},
};

/* A run without perf moves this many bytes, to find how many calls fill the duration. */
enum { TRIAL_BYTES = 16 << 20 };

struct rig {
    double seconds;
    char *self;
    const char *file;
    struct reading probes[COUNTER_COUNT]; /* what perf said of each counter by itself */
};

enum { PERF_WORDS = 7 }; /* up to and including "--" */

static struct label decimal(size_t number)
{
    struct label label;
    snprintf(label.text, sizeof label.text, "%zu", number);
    return label;
}

struct attempt {
    char *output;
    double ns; /* 0 when perf or the bench failed */
};

/* `counters` has a bit for each that perf is to count. Without any, there is no need of perf. */
static struct attempt try_run(const struct rig *rig, unsigned counters, const struct perf_case *of,
                              enum side side, size_t count)
{
    static const char *const routines[][SIDE_COUNT] = {
        [WORK_COPY] = {"libc", "smartcopy"},
        [WORK_READ] = {"read", "read"},
        [WORK_WHOLE_FILE] = {"read_malloc", "read_file"}};
    char events[COUNTER_COUNT * 32] = "", *end = events;
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        if (counters & 1U << counter)
            end = stpcpy(stpcpy(end, end == events ? "" : ","), counter_event(counter));
    const bool copying = of->work == WORK_COPY, placed = !copying && side == SIDE_SMARTCOPY;
    const struct label calls = decimal(count), size = decimal(of->size),
                       offset = decimal(placed ? placed_offset() : of->dst_offset);
    /* clang-format off */
    const char *const words[] = {
        "perf", "stat", "-x", PERF_SEPARATOR, "--event", events, "--",
        rig->self, "bench", "--json", "--routine", routines[of->work][side], "--count", calls.text,
        copying ? "--size" : "--file", copying ? size.text : rig->file,
        of->work == WORK_WHOLE_FILE ? NULL : "--dst-offset", offset.text, NULL};
    /* clang-format on */
    const char *const *const command = counters ? words : words + PERF_WORDS;
    int status;
    char *output = capture(command, &status);
    if (!output && counters && errno == ENOENT)
        fatal("perf is not on PATH; its package is linux-perf on Debian, linux-tools-generic on "
              "Ubuntu and perf elsewhere");
    if (!output)
        fatal_errno("cannot run %s", command[0]);
    /* perf exits with 0 when a signal kills the bench, so its report is the proof that it ran. */
    static const char key[] = "\"ns\": ";
    const char *report = status == 0 ? strstr(output, key) : NULL;
    return (struct attempt){output, report ? strtod(report + strlen(key), NULL) : 0};
}

static _Noreturn void give_up(const char *what, char *output)
{
    for (char *newline = output; (newline = strchr(newline, '\n'));)
        *newline = ' ';
    fatal("%s failed: %s", what, *output ? output : "it printed nothing");
}

/* One at a time, because perf refuses a whole list over one event that it does not know. */
static struct reading probe(const struct rig *rig, enum counter counter)
{
    const struct attempt attempt = try_run(rig, 1U << counter, &cases[0], SIDE_LIBC, 1);
    struct reading reading = reading_parse(attempt.output, counter);
    if (attempt.ns <= 0) {
        const enum reading_state cause = perf_failure(attempt.output);
        if (cause == READING_NOT_COUNTED && counter == COUNTER_TASK_CLOCK) /* any perf knows it */
            give_up("perf stat", attempt.output);
        reading =
            (struct reading){.state = cause == READING_NOT_COUNTED ? READING_NOT_SUPPORTED : cause};
    }
    free(attempt.output);
    return reading;
}

/* A read() copies inside Linux. task-clock includes that, whatever perf is allowed. */
static struct reading expected_reading(const struct rig *rig, const struct perf_case *of,
                                       enum counter counter)
{
    const struct reading probed = rig->probes[counter];
    if (probed.state == READING_NOT_SUPPORTED || probed.state == READING_NOT_PERMITTED)
        return probed;
    if (probed.user_only && of->work != WORK_COPY && counter != COUNTER_TASK_CLOCK)
        return (struct reading){.state = READING_NOT_PERMITTED, .user_only = true};
    return (struct reading){.state = READING_NOT_COUNTED};
}

static struct run counted_run(const struct rig *rig, const struct perf_case *of, enum side side,
                              size_t count)
{
    struct run run = {.count = count};
    unsigned counters = 0;
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
        run.readings[counter] = expected_reading(rig, of, counter);
        if (run.readings[counter].state == READING_NOT_COUNTED)
            counters |= 1U << counter;
    }
    const struct attempt attempt = try_run(rig, counters, of, side, count);
    if (attempt.ns <= 0)
        give_up("a counted run", attempt.output);
    run.ns = attempt.ns;
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        if (counters & 1U << counter)
            run.readings[counter] = reading_parse(attempt.output, counter);
    free(attempt.output);
    return run;
}

static size_t calls_to_fill(const struct rig *rig, const struct perf_case *of, enum side side)
{
    const struct attempt trial = try_run(rig, 0, of, side, 1 + TRIAL_BYTES / of->size);
    if (trial.ns <= 0)
        give_up("a trial run", trial.output);
    free(trial.output);
    return (size_t)ceil(rig->seconds * 1e9 / trial.ns);
}

static int by_time(const void *a, const void *b)
{
    const double left = ((const struct run *)a)->ns, right = ((const struct run *)b)->ns;
    return (left > right) - (left < right);
}

/* A task's state. Its input is the case. */
struct record {
    const struct rig *rig;
    size_t calls[SIDE_COUNT], rounds[SIDE_COUNT];
    struct run runs[SIDE_COUNT][MAX_ROUNDS];
};

static void open_case(struct task *task)
{
    struct record *const record = task->state;
    for (enum side side = 0; side < SIDE_COUNT; side++)
        record->calls[side] = calls_to_fill(record->rig, task->input, side);
}

static void run_case(const struct job *job, size_t repeats)
{
    const struct task *const task = job->task;
    const enum side side = strcmp(job->routine.name, "libc") ? SIDE_SMARTCOPY : SIDE_LIBC;
    struct record *const record = task->state;
    record->runs[side][record->rounds[side]++] =
        counted_run(record->rig, task->input, side, repeats * record->calls[side]);
}

void cases_race(struct result results[CASE_COUNT], size_t rounds, double seconds)
{
    pin_to_core();
    if (setenv("LC_ALL", "C", 1) != 0) /* so that perf writes numbers as we read them */
        fatal_errno("cannot prepare for perf");
    struct task file = {.size = FILE_SIZE};
    task_open(&file, &whole_file_reads, NULL);
    struct rig rig = {seconds, path_of_self(), .file = ((struct open_file *)file.state)->path};
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        rig.probes[counter] = probe(&rig, counter);

    static const struct work under_perf = {open_case, .run = run_case};
    struct record *const records = xcalloc(CASE_COUNT, sizeof *records);
    struct race race = {{{.name = "libc"}, {.name = "smartcopy"}},
                        SIDE_COUNT,
                        rounds,
                        .turn.repeats = 1,
                        .progress = "perf stat"};
    for (size_t i = 0; i < CASE_COUNT; i++) {
        records[i].rig = &rig;
        race_add(&race, &under_perf, (struct task){.input = &cases[i], .state = &records[i]}, "%s",
                 cases[i].title);
    }
    race_run(&race, NULL);

    for (size_t i = 0; i < CASE_COUNT; i++) {
        results[i] = (struct result){cases[i].title, .size = cases[i].size};
        for (enum side side = 0; side < SIDE_COUNT; side++) {
            qsort(records[i].runs[side], rounds, sizeof(struct run), by_time);
            results[i].runs[side] = records[i].runs[side][rounds / 2];
        }
    }
    race_free(&race);
    free(records);
    free(rig.self);
    task_close(&file, &whole_file_reads);
}
