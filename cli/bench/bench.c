/* smartcopy bench: the command line, and the order of work. */
#include "cli/bench/bench.h"

#include "cli/command.h"
#include "cli/host/exposure.h"
#include "cli/host/host.h"
#include "cli/util/options.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char about[] =
    "usage: smartcopy bench [SUITE...] [OPTION...]\n"
    "       smartcopy bench --routine NAME (--size SIZE | --file FILE) [--count N] [OPTION...]\n"
    "\n"
    "Races smartcopy against libc and any peers, in interleaved rounds. Without a SUITE it runs\n"
    "those that the options call for, or else the first four. The second form runs one routine\n"
    "and next to nothing else, for 'perf stat' to count. A ROUTINE is smartcopy, libc, stream,\n"
    "rep_movsb, a kernel that 'smartcopy info' lists, LIB.so:SYMBOL, or with --memset, rep_stosb.\n"
    "\n";

enum { USUAL_ROUNDS = 21, QUICK_ROUNDS = 11, LONG_ROUNDS = 9, MAX_OFFSET = 1 << 20 };
#define MAX_BUFFER (SIZE_MAX / 4 + 1) /* so that sums with it cannot overflow */

struct request request = {.ring_size = GIB, .first = "smartcopy"};

/* A set of suites has a bit for each. */
static unsigned chosen;

static void take_suite(const struct flag *flag, const char *name)
{
    (void)flag;
    size_t i = 0;
    while (suites[i] && strcasecmp(name, suites[i]->name) != 0)
        i++;
    if (!suites[i])
        fatal("no suite '%s'; see 'smartcopy bench --help'", name);
    chosen |= 1U << i;
}

/* The options that may be repeated. Their target is the number of uses so far. */
static void take_another(const struct flag *flag, const char *text)
{
    const size_t use = (*(size_t *)flag->target)++;
    if (use == flag->max)
        fatal("%s may be given at most %zu times", flag->name, flag->max);
    if (flag->bit == OPTION_SIZE)
        request.sizes[use] = option_size(flag->name, text, 1, MAX_BUFFER);
    else if (flag->bit == OPTION_MIXES)
        request.mixes[use] = (struct mix){basename(text), histogram_load(text)};
    else
        request.peers[use] = text;
}

/* clang-format off */
static const struct flag flags[] = {
    {"--quick", NULL, "fewer rows and rounds", take_switch, &request.quick, .bit = OPTION_QUICK},
    {"--memset", NULL, "race fills in place of copies", .bit = OPTION_MEMSET},
    {"--peer", "ROUTINE", "also race this; may be repeated",
     take_another, &request.peer_count, 0, MAX_PEERS, OPTION_PEER},
    {"--first", "ROUTINE", "race this in smartcopy's place, such as the shared library's copy",
     take_text, &request.first, .bit = OPTION_FIRST},
    {"--sizes", "FILE", "replay a mix that 'smartcopy profile' saved; may be repeated",
     take_another, &request.mix_count, 0, MAX_MIXES, OPTION_MIXES},
    {"--chain", NULL, "also replay each mix with every copy reading what the last one wrote",
     .bit = OPTION_CHAIN},
    {"--working-set", "SIZE", "spread the sources of mix or cold over SIZE, and the destinations too",
     take_size, &request.working_set, 1, MAX_BUFFER, OPTION_WORKING_SET},
    {"--ring", "SIZE", "advance the destination through a ring of SIZE (default 1G)",
     take_size, &request.ring_size, 1, MAX_BUFFER, OPTION_RING},
    {"--size", "SIZE", "such as 2113, 4K or 0x1000, in place of the suite's own; may be repeated",
     take_another, &request.size_count, 0, MAX_SIZES, OPTION_SIZE},
    {"--src-offset", "N", "put the source N bytes past a page boundary",
     take_size, &request.src_offset, 0, MAX_OFFSET, OPTION_SRC_OFFSET},
    {"--dst-offset", "N", "the same for the destination",
     take_size, &request.dst_offset, 0, MAX_OFFSET, OPTION_DST_OFFSET},
    {"--rounds", "N", "1 to 101 (default 21; 9 for the suites with long turns)",
     take_count, &request.rounds, 1, MAX_ROUNDS, OPTION_ROUNDS},
    JSON_FLAG(&request.as_json),
    {"--svg", "FILE", "also draw a chart", take_output, &request.svg_path, .bit = OPTION_SVG},
    {"--routine", "NAME", "a ROUTINE; for a file: read (at --dst-offset), read_malloc, read_file",
     take_text, .target = &request.routine_name},
    {"--file", "FILE", "what the reads of --routine read",
     take_text, &request.file, .bit = OPTION_FILE},
    {"--count", "N", "the number of calls of --routine (default: about 1 GiB of them)",
     take_count, &request.count, 1, SIZE_MAX, OPTION_COUNT},
    {.take = take_suite},
};
/* clang-format on */

/* An option that changed nothing would pass off one measurement as another. */
static void refuse_unheeded(unsigned heeded, const char *by)
{
    for (const struct flag *flag = flags; flag->name; flag++)
        if (request.given & ~heeded & flag->bit)
            fatal("%s does not apply to %s; see 'smartcopy bench --help'", flag->name, by);
}

static void imply_suites(void)
{
    if (request.given & OPTION_OF_MIX)
        take_suite(NULL, "mix");
    if (request.given & (OPTION_RING | OPTION_SIZE | OPTION_OFFSETS))
        take_suite(NULL, request.given & OPTION_RING ? "ring" : "sizes");
    if (chosen)
        return;
    for (size_t i = 0; suites[i]; i++)
        if (suites[i]->traits & USUAL && !(request.given & OPTION_MEMSET & ~suites[i]->options))
            chosen |= 1U << i;
}

/* Checks the options against the chosen suites, and gives those that are missing their defaults. */
static void complete_request(void)
{
    unsigned heeded = OPTION_QUICK | OPTION_ROUNDS | OPTION_SVG;
    size_t rounds = LONG_ROUNDS;
    for (size_t i = 0; suites[i]; i++) {
        if (!(chosen & 1U << i))
            continue;
        heeded |= suites[i]->options;
        refuse_unheeded(suites[i]->options | ~(unsigned)OPTION_MEMSET, suites[i]->name);
        if (!(suites[i]->traits & LONG_TURNS))
            rounds = request.quick ? QUICK_ROUNDS : USUAL_ROUNDS;
    }
    refuse_unheeded(heeded, "the suites being run");
    if (!request.rounds)
        request.rounds = rounds;
    if (!request.mix_count)
        request.mixes[request.mix_count++] = (struct mix){"typical", typical_histogram()};
}

/* A run of suites. */
struct bench {
    struct routine first, peers[MAX_PEERS];
    struct report *report, *tables;
};

static void enter(struct table *table, struct routine routine, bool is_peer)
{
    if (table->suite->traits & OVERLAPS && routine.copy == memcpy)
        routine.copy = memmove;
    table->peers |= (unsigned)is_peer << table->race.routine_count;
    table->race.routines[table->race.routine_count++] = routine;
}

static void line_up(const struct bench *bench, struct table *table)
{
    const struct suite *const suite = table->suite;
    const enum operation operation = request.operation;
    for (const struct routine *own = suite->routines; own && own->name; own++)
        enter(table, *own, false);
    if (!(suite->options & OPTION_PEERS))
        return;
    enter(table, bench->first, false);
    enter(table, routine_named("libc", operation), true);
    if (suite->traits & SHOWS_REP && smartcopy_rep_copier())
        enter(table,
              routine_named(operation == OPERATION_FILL ? "rep_stosb" : "rep_movsb", operation),
              false);
    for (size_t i = 0; i < request.peer_count; i++)
        enter(table, bench->peers[i], true);
}

/* Returns the sizes that are left for further tables. */
static const size_t *run_table(const struct bench *bench, const struct suite *suite,
                               const size_t *sizes)
{
    const bool one_size = suite->traits & TABLE_PER_SIZE;
    struct table table = {
        suite,
        .race = {.rounds = request.rounds, suite->turn, suite->name, .mixes_rows = one_size}};
    line_up(bench, &table);
    do
        table.title = suite->add_rows(&table.race, *sizes);
    while (*sizes && *++sizes && !one_size);
    if (request.operation == OPERATION_FILL)
        table.title = formatted("memset: %s", table.title);

    (suite->traits & ALL_CORES ? unpin_from_core : pin_to_core)();
    race_run(&table.race);
    buffers_free();
    table_report(bench->tables, &table);
    if (!request.as_json) {
        report_flush(bench->report, stdout, "");
        fflush(stdout);
    }
    if (request.svg_path)
        table_plot(&table);
    free(table.race.rows);
    return sizes;
}

static void run_suite(const struct bench *bench, const struct suite *suite)
{
    for (; suite && !(suite->traits & NOT_QUICK && request.quick); suite = suite->then) {
        const size_t *sizes = suite->sizes ? suite->sizes : SIZES(0);
        if (request.size_count && suite->options & OPTION_SIZE)
            sizes = request.sizes;
        else if (request.quick && suite->quick_sizes)
            sizes = suite->quick_sizes;
        do
            sizes = run_table(bench, suite, sizes);
        while (*sizes);
    }
}

static void run_suites(void)
{
    struct bench bench = {routine_named(request.first, request.operation), .report = report_new()};
    for (size_t i = 0; i < request.peer_count; i++)
        bench.peers[i] = routine_named(request.peers[i], request.operation);
    setup_report(bench.report);
    report_string(bench.report, "operation", NULL, operation_name(request.operation));
    report_append(report_count(bench.report, "rounds", "Rounds", request.rounds),
                  ", interleaved. A cell is their median, ± half the interquartile range");
    report_text(bench.report, "Speed-ups", "2.00x: the first column is twice as fast as this one");
    bench.tables = report_list(bench.report, "tables");
    if (request.svg_path)
        plot_open(request.svg_path, host_get()->title,
                  formatted("The %s kernel; %s. Bars: medians of %zu interleaved "
                            "rounds. Lines: interquartile ranges.",
                            smartcopy_kernel_name(), libc_name(), request.rounds));

    for (size_t i = 0; suites[i]; i++)
        if (chosen & 1U << i)
            run_suite(&bench, suites[i]);
    report_finish(bench.report, stdout, request.as_json);
    if (request.svg_path)
        plot_close();
}

static int run_bench(int argc, char **argv)
{
    const char *help = about;
    for (size_t i = 0; suites[i]; i++)
        help = formatted("%s  %-11s%s\n", help, suites[i]->name, suites[i]->summary);
    request.given = flags_parse(argc, argv, help, flags);
    if (request.given & OPTION_MEMSET) {
        request.operation = OPERATION_FILL;
        refuse_unheeded(~(unsigned)(OPTION_SRC_OFFSET | OPTION_CHAIN | OPTION_RING), "--memset");
    }
    if (request.routine_name) {
        if (chosen)
            fatal("--routine runs alone, not with a suite");
        refuse_unheeded(OPTION_COUNT | single_options(), "this --routine");
        single_run();
    } else {
        if (!chosen)
            imply_suites();
        complete_request();
        run_suites();
    }
    return EXIT_SUCCESS;
}

const struct command bench_command = {"bench", "race smartcopy against libc and other routines",
                                      run_bench};
