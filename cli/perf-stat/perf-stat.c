/* smartcopy perf-stat: runs `smartcopy bench --routine` under perf, on the published cases. */
#include "cli/command.h"
#include "cli/host/paths.h"
#include "cli/perf-stat/results.h"
#include "cli/race/reads.h"
#include "cli/race/timing.h"
#include "cli/util/capture.h"
#include "cli/util/memory.h"
#include "cli/util/options.h"
#include "cli/util/terminal.h"
#include "cli/util/units.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "usage: smartcopy perf-stat [OPTION...]\n"
    "\n"
    "Runs 'perf stat' over the copies and the 64 MiB read() that are reported slow on Zen 3, libc\n"
    "beside smartcopy, and prints time, cycles, instructions, L1-dcache-loads and\n"
    "L1-dcache-prefetches with their ratios. Where a counter is missing, it says how to get it.\n"
    "\n"
    "  --duration TIME  of each run under perf, such as 1s (default 150ms)\n"
    "  --rounds N       runs of each routine, of which the median is shown: 1 to 101 (default 3)\n"
    "  --json           print JSON\n"
    "  -h, --help       print this help\n";

enum { FILE_SIZE = 64 << 20, MALLOC_OFFSET = 16 };

static const struct perf_case cases[] = {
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
    size_t rounds;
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

/* A contestant whose turn is a process, which times itself. */
struct side_job {
    const struct rig *rig;
    const struct perf_case *of;
    enum side side;
    struct run runs[MAX_ROUNDS];
    size_t run_count;
};

static void run_under_perf(void *side_job, size_t calls)
{
    struct side_job *const job = side_job;
    job->runs[job->run_count++] = counted_run(job->rig, job->of, job->side, calls);
}

static struct result measure(const struct rig *rig, const struct perf_case *of)
{
    struct side_job jobs[SIDE_COUNT];
    struct contestant contestants[SIDE_COUNT];
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        jobs[side] = (struct side_job){rig, of, .side = side};
        contestants[side] = (struct contestant){run_under_perf, &jobs[side],
                                                .repeats = calls_to_fill(rig, of, side)};
    }
    take_turns(contestants, SIDE_COUNT, rig->rounds, rig->seconds);
    struct result result = {.of = of};
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        qsort(jobs[side].runs, rig->rounds, sizeof(struct run), by_time);
        result.runs[side] = jobs[side].runs[rig->rounds / 2];
    }
    return result;
}

static void measure_all(struct rig *rig, struct result *results)
{
    pin_to_core();
    if (setenv("LC_ALL", "C", 1) != 0) /* so that perf writes numbers as we read them */
        fatal_errno("cannot prepare for perf");
    struct task file = {.size = FILE_SIZE};
    task_open(&file, &whole_file_reads, NULL);
    rig->self = path_of_self();
    rig->file = ((const struct open_file *)file.state)->path;
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        rig->probes[counter] = probe(rig, counter);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        progress_show("perf stat", i, COUNT_OF(cases));
        results[i] = measure(rig, &cases[i]);
    }
    progress_clear();
    free(rig->self);
    task_close(&file, &whole_file_reads);
}

static int perf_stat(int argc, char **argv)
{
    static const struct option options[] = {{"duration", required_argument, NULL, 'd'},
                                            {"rounds", required_argument, NULL, 'r'},
                                            {"json", no_argument, NULL, 'j'},
                                            OPTIONS_END};
    struct rig rig = {.seconds = 0.15, .rounds = 3};
    bool as_json = false;
    for (int option; (option = option_next(argc, argv, options, help)) != -1;) {
        if (option == 'd')
            rig.seconds = option_seconds("--duration", optarg);
        else if (option == 'r')
            rig.rounds = option_count("--rounds", optarg, 1, MAX_ROUNDS);
        else
            as_json = true;
    }
    option_refuse_operands(argc, argv);

    struct result results[COUNT_OF(cases)];
    measure_all(&rig, results);
    report_finish(results_report(results, COUNT_OF(cases)), stdout, as_json);
    return EXIT_SUCCESS;
}

const struct command perf_stat_command = {
    "perf-stat", "count the published slow cases with perf, libc beside smartcopy", perf_stat};
