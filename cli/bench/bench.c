/* smartcopy bench: the command line, and the order of work. */
#include "cli/bench/results.h"
#include "cli/bench/single.h"
#include "cli/command.h"
#include "cli/host/exposure.h"
#include "cli/host/host.h"
#include "cli/util/memory.h"
#include "cli/util/options.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char about[] =
    "usage: smartcopy bench [SUITE...] [OPTION...]\n"
    "       smartcopy bench --routine NAME (--size SIZE | --file FILE) [--count N] [OPTION...]\n"
    "\n"
    "Races smartcopy against libc and any peers, in interleaved rounds. Without a SUITE it runs\n"
    "those that the options call for, or else the first four. The second form runs one routine "
    "and\n"
    "next to nothing else, for 'perf stat' to count. A ROUTINE is smartcopy, libc, rep_movsb,\n"
    "stream, a kernel that 'smartcopy info' lists, LIB.so:SYMBOL, or with --memset, rep_stosb.\n"
    "\n";

enum { USUAL_ROUNDS = 21, QUICK_ROUNDS = 11, LONG_ROUNDS = 9, MAX_OFFSET = 1 << 20 };
#define MAX_BUFFER (SIZE_MAX / 4 + 1) /* so that sums with it cannot overflow */

/* A set of suites has a bit for the first line of each. */
static unsigned bit_of(const struct suite *suite)
{
    return 1U << (suite - suites - (suite > suites && !suite->summary));
}

static unsigned suites_with(enum trait trait)
{
    unsigned set = 0;
    for (const struct suite *suite = suites; suite->name; suite++)
        set |= suite->traits & trait ? bit_of(suite) : 0;
    return set;
}

static unsigned suite_named(const char *name)
{
    for (const struct suite *suite = suites; suite->name; suite++)
        if (suite->summary && strcasecmp(name, suite->name) == 0)
            return bit_of(suite);
    fatal("no suite '%s'; see 'smartcopy bench --help'", name);
}

static unsigned implied_suites(unsigned given)
{
    unsigned chosen = given & OPTION_MIXES ? suite_named("mix") : 0;
    if (given & (OPTION_RING | OPTION_SIZE | OPTION_OFFSETS))
        chosen |= suite_named(given & OPTION_RING ? "ring" : "sizes");
    const unsigned unfit = given & OPTION_MEMSET ? suites_with(COPIES_ONLY) : 0;
    return chosen ? chosen : suites_with(USUAL) & ~unfit;
}

static struct request request = {.ring_size = GIB, .first = "smartcopy"};

static void take_suite(const struct flag *flag, const char *name)
{
    *(unsigned *)flag->target |= suite_named(name);
}

/* The options that may be repeated. Their target is the number of uses so far. */
static void take_another(const struct flag *flag, const char *text)
{
    const size_t use = (*(size_t *)flag->target)++;
    if (use == flag->max)
        fatal("%s may be given at most %zu times", flag->name, flag->max);
    if (flag->bit == OPTION_SIZE)
        request.sizes[use] = option_size(flag->name, text, 1, MAX_BUFFER);
    else if (flag->bit == OPTION_HISTOGRAM)
        request.mixes[use] = (struct mix){basename(text), histogram_load(text)};
    else
        request.peers[use] = text;
}

/* clang-format off */
static const struct flag flags[] = {
    {"--quick", NULL, "fewer rows and rounds", .bit = OPTION_QUICK},
    {"--memset", NULL, "race fills in place of copies", .bit = OPTION_MEMSET},
    {"--peer", "ROUTINE", "also race this; may be repeated",
     take_another, &request.peer_count, 0, MAX_PEERS, OPTION_PEER},
    {"--first", "ROUTINE", "race this in smartcopy's place, such as the shared library's copy",
     take_text, &request.first, .bit = OPTION_FIRST},
    {"--sizes", "FILE", "replay a mix that 'smartcopy profile' saved; may be repeated",
     take_another, &request.mix_count, 0, MAX_MIXES, OPTION_HISTOGRAM},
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
    {"--json", NULL, "print JSON", .bit = OPTION_JSON},
    {"--svg", "FILE", "also draw a chart", take_output, &request.svg_path, .bit = OPTION_SVG},
    {"--routine", "NAME", "a ROUTINE; for a file: read (at --dst-offset), read_malloc, read_file",
     take_text, &request.routine_name, .bit = OPTION_ROUTINE},
    {"--file", "FILE", "what the reads of --routine read",
     take_text, &request.file, .bit = OPTION_FILE},
    {"--count", "N", "the number of calls of --routine (default: about 1 GiB of them)",
     take_count, &request.count, 1, SIZE_MAX, OPTION_COUNT},
    {.take = take_suite, &request.suites},
};
/* clang-format on */

static void read_command_line(int argc, char **argv)
{
    char *help = xasprintf("%s", about);
    for (const struct suite *suite = suites; suite->name; suite++)
        if (suite->summary)
            xappend(&help, "  %-11s%s\n", suite->name, suite->summary);
    request.given = flags_parse(argc, argv, help, flags);
    request.operation = request.given & OPTION_MEMSET ? OPERATION_FILL : OPERATION_COPY;
    free(help);
}

/* An option that changed nothing would pass off one measurement as another. */
static void refuse_unheeded(unsigned heeded, const char *by)
{
    for (const struct flag *flag = flags; flag->name; flag++)
        if (request.given & ~heeded & flag->bit)
            fatal("%s does not apply to %s; see 'smartcopy bench --help'", flag->name, by);
}

static unsigned options_of_suites(unsigned chosen)
{
    unsigned heeded = OPTION_QUICK | OPTION_ROUNDS | OPTION_SVG | OPTION_JSON;
    if (!(chosen & suites_with(COPIES_ONLY)))
        heeded |= OPTION_MEMSET;
    for (const struct suite *suite = suites; suite->name; suite++)
        if (chosen & bit_of(suite))
            heeded |= suite->options;
    return heeded;
}

static size_t usual_rounds(unsigned chosen)
{
    if (!(chosen & ~suites_with(LONG_TURNS)))
        return LONG_ROUNDS;
    return request.given & OPTION_QUICK ? QUICK_ROUNDS : USUAL_ROUNDS;
}

/* A run of suites. */
struct bench {
    struct routine first, peers[MAX_PEERS];
    struct report *report, *tables;
    struct plot *plot; /* NULL without --svg */
};

static void enter(struct table *table, struct routine routine)
{
    if (table->suite->traits & OVERLAPS && routine.copy == memcpy)
        routine.copy = memmove;
    table->race.routines[table->race.routine_count++] = routine;
}

static void line_up(const struct bench *bench, struct table *table)
{
    const struct suite *const suite = table->suite;
    const enum operation operation = request.operation;
    for (const struct routine *own = suite->routines; own && own->name; own++)
        enter(table, *own);
    if (!(suite->options & OPTION_PEER))
        return;
    enter(table, bench->first);
    enter(table, routine_named("libc", operation));
    if (suite->traits & SHOWS_REP && smartcopy_rep_copier()) {
        table->rep_column = table->race.routine_count;
        enter(table,
              routine_named(operation == OPERATION_FILL ? "rep_stosb" : "rep_movsb", operation));
    }
    for (size_t i = 0; i < request.peer_count; i++)
        enter(table, bench->peers[i]);
}

/* In the text a table appears once it is measured, and the first brings the report's start. */
static void publish(struct bench *bench, const struct table *table)
{
    table_report(bench->tables, table);
    if (!(request.given & OPTION_JSON)) {
        report_flush(bench->report, stdout, "");
        fflush(stdout);
    }
    if (bench->plot)
        table_plot(bench->plot, table);
}

/* Returns the sizes that are left for further tables. */
static const size_t *run_table(struct bench *bench, const struct suite *suite, const size_t *sizes)
{
    const bool one_size = suite->traits & TABLE_PER_SIZE;
    struct table table = {suite, .race = {.rounds = request.rounds,
                                          .turn = suite->turn,
                                          .progress = suite->name,
                                          .verifies = true,
                                          .mixes_rows = one_size}};
    table_set_title(&table, &request, "%s", suite->title);
    line_up(bench, &table);
    do
        suite->add_rows(&table, &request, *sizes);
    while (*sizes && *++sizes && !one_size);

    struct buffers buffers = {0};
    (suite->traits & ALL_CORES ? unpin_from_core : pin_to_core)();
    race_run(&table.race, &buffers);
    buffers_free(&buffers);
    publish(bench, &table);
    race_free(&table.race);
    return sizes;
}

static const size_t *sizes_of(const struct suite *suite)
{
    static const size_t none[] = {0};
    if (request.size_count && suite->options & OPTION_SIZE)
        return request.sizes;
    if (request.given & OPTION_QUICK && suite->quick_sizes)
        return suite->quick_sizes;
    return suite->sizes ? suite->sizes : none;
}

static struct bench start_bench(void)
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

    char *const method = xasprintf(
        "The %s kernel; %s. Bars: medians of %zu interleaved rounds. Lines: interquartile ranges.",
        smartcopy_kernel_name(), libc_name(), request.rounds);
    bench.plot = request.svg_path ? plot_new(host_get()->title, method) : NULL;
    free(method);
    return bench;
}

static void run_suites(unsigned chosen)
{
    struct bench bench = start_bench();
    for (const struct suite *suite = suites; suite->name; suite++) {
        if (!(chosen & bit_of(suite)) ||
            (suite->traits & NOT_QUICK && request.given & OPTION_QUICK))
            continue;
        const size_t *sizes = sizes_of(suite);
        do
            sizes = run_table(&bench, suite, sizes);
        while (*sizes);
    }
    report_finish(bench.report, stdout, request.given & OPTION_JSON);
    if (bench.plot)
        plot_save(bench.plot, request.svg_path);
}

static int run_bench(int argc, char **argv)
{
    read_command_line(argc, argv);
    if (request.operation == OPERATION_FILL)
        refuse_unheeded(~(unsigned)(OPTION_SRC_OFFSET | OPTION_CHAIN | OPTION_RING), "--memset");
    if (request.routine_name) {
        if (request.suites)
            fatal("--routine runs alone, not with a suite");
        refuse_unheeded(single_options(&request), "this --routine");
        pin_to_core();
        single_run(&request);
        return EXIT_SUCCESS;
    }
    const unsigned chosen = request.suites ? request.suites : implied_suites(request.given);
    refuse_unheeded(options_of_suites(chosen), "the suites being run");
    if (!request.rounds)
        request.rounds = usual_rounds(chosen);
    if (!request.mix_count)
        request.mixes[request.mix_count++] = (struct mix){"typical", typical_histogram()};
    run_suites(chosen);
    for (size_t i = 0; i < request.mix_count; i++)
        histogram_free(&request.mixes[i].histogram);
    return EXIT_SUCCESS;
}

const struct command bench_command = {"bench", "race smartcopy against libc and other routines",
                                      run_bench};
