/* smartcopy bench: the command line, and the order of work. */
#include "cli/bench/results.h"
#include "cli/bench/single.h"
#include "cli/command.h"
#include "cli/host/exposure.h"
#include "cli/host/host.h"
#include "cli/util/memory.h"
#include "cli/util/options.h"
#include "cli/util/output.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char help_start[] =
    "usage: smartcopy bench [SUITE...] [OPTION...]\n"
    "       smartcopy bench --routine NAME (--size SIZE | --file FILE) [--count N] [OPTION...]\n"
    "\n"
    "Races smartcopy against libc and any peers, in interleaved rounds. Without a SUITE it runs\n"
    "those that the options call for, or else the first four.\n"
    "\n";

static const char help_end[] =
    "\n"
    "  --quick            fewer rows and rounds\n"
    "  --memset           race fills in place of copies, in the suites that have both\n"
    "  --peer ROUTINE     also race this routine\n"
    "  --first ROUTINE    race this in smartcopy's place, such as the shared library's copy\n"
    "  --sizes FILE       replay the mix in FILE, as saved by 'smartcopy profile'\n"
    "  --chain            also replay each mix with every copy reading what the last one wrote\n"
    "  --working-set SIZE spread the sources of mix or cold over SIZE, and the destinations too\n"
    "  --ring SIZE        advance the destination through a ring of SIZE (default 1G)\n"
    "  --size SIZE        use this size, such as 2113, 4K or 0x1000, in place of the suite's own\n"
    "  --src-offset N     put the source N bytes past a page boundary\n"
    "  --dst-offset N     the same for the destination\n"
    "  --rounds N         1 to 101 (default 21; 9 for cold and large)\n"
    "  --json             print JSON\n"
    "  --svg FILE         also draw a chart\n"
    "  -h, --help         print this help\n"
    "--peer, --sizes and --size may be repeated. A ROUTINE is smartcopy, libc, rep_movsb, stream,\n"
    "a kernel that 'smartcopy info' lists, LIB.so:SYMBOL, or with --memset, rep_stosb.\n"
    "\n"
    "The second form runs one routine and next to nothing else, for 'perf stat' to count.\n"
    "\n"
    "  --routine NAME     a ROUTINE; for a file: read (at --dst-offset), read_malloc, read_file\n"
    "  --file FILE        what the reads read\n"
    "  --count N          the number of calls (default: about 1 GiB of them)\n";

static const struct option options[] = {
    {"size", required_argument, NULL, OPTION_SIZE},
    {"src-offset", required_argument, NULL, OPTION_SRC_OFFSET},
    {"dst-offset", required_argument, NULL, OPTION_DST_OFFSET},
    {"sizes", required_argument, NULL, OPTION_HISTOGRAM},
    {"chain", no_argument, NULL, OPTION_CHAIN},
    {"working-set", required_argument, NULL, OPTION_WORKING_SET},
    {"ring", required_argument, NULL, OPTION_RING},
    {"peer", required_argument, NULL, OPTION_PEER},
    {"first", required_argument, NULL, OPTION_FIRST},
    {"memset", no_argument, NULL, OPTION_MEMSET},
    {"quick", no_argument, NULL, OPTION_QUICK},
    {"rounds", required_argument, NULL, OPTION_ROUNDS},
    {"svg", required_argument, NULL, OPTION_SVG},
    {"json", no_argument, NULL, OPTION_JSON},
    {"routine", required_argument, NULL, OPTION_ROUTINE},
    {"count", required_argument, NULL, OPTION_COUNT},
    {"file", required_argument, NULL, OPTION_FILE},
    OPTIONS_END};

enum { USUAL_ROUNDS = 21, QUICK_ROUNDS = 11, LONG_ROUNDS = 9, MAX_OFFSET = 1 << 20 };
#define MAX_BUFFER (SIZE_MAX / 4 + 1) /* so that sums with it cannot overflow */

/* A set of suites has a bit for the first line of each. */
static unsigned bit_of(const struct suite *suite)
{
    while (!suite->summary)
        suite--;
    return 1U << (suite - suites);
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

/* The index of one more use of an option that may be repeated. */
static size_t next_use(const char *name, size_t *uses, size_t limit)
{
    if (*uses == limit)
        fatal("%s may be given at most %zu times", name, limit);
    return (*uses)++;
}

static struct mix load_mix(const char *path)
{
    struct mix mix = {.name = basename(path)};
    struct histogram_error error;
    if (!histogram_load(&mix.histogram, path, &error))
        fatal("%s: %s", path, error.message);
    return mix;
}

static void take_option(struct request *request, int option)
{
    request->given |= (unsigned)option;
    switch (option) {
    case OPTION_SIZE:
        request->sizes[next_use("--size", &request->size_count, MAX_SIZES)] =
            option_size("--size", optarg, 1, MAX_BUFFER);
        break;
    case OPTION_SRC_OFFSET:
        request->src_offset = option_size("--src-offset", optarg, 0, MAX_OFFSET);
        break;
    case OPTION_DST_OFFSET:
        request->dst_offset = option_size("--dst-offset", optarg, 0, MAX_OFFSET);
        break;
    case OPTION_HISTOGRAM:
        request->mixes[next_use("--sizes", &request->mix_count, MAX_MIXES)] = load_mix(optarg);
        break;
    case OPTION_RING:
        request->ring_size = option_size("--ring", optarg, 1, MAX_BUFFER);
        break;
    case OPTION_WORKING_SET:
        request->working_set = option_size("--working-set", optarg, 1, MAX_BUFFER);
        break;
    case OPTION_MEMSET:
        request->operation = OPERATION_FILL;
        break;
    case OPTION_FIRST:
        request->first = optarg;
        break;
    case OPTION_PEER:
        request->peers[next_use("--peer", &request->peer_count, MAX_PEERS)] = optarg;
        break;
    case OPTION_ROUNDS:
        request->rounds = option_count("--rounds", optarg, 1, MAX_ROUNDS);
        break;
    case OPTION_SVG:
        output_check(request->svg_path = optarg);
        break;
    case OPTION_ROUTINE:
        request->routine_name = optarg;
        break;
    case OPTION_COUNT:
        request->count = option_count("--count", optarg, 1, SIZE_MAX);
        break;
    case OPTION_FILE:
        request->file = optarg;
        break;
    default: /* `given` says it all */
        break;
    }
}

static const char *help(void)
{
    static char text[4096];
    char *end = stpcpy(text, help_start);
    for (const struct suite *suite = suites; suite->name; suite++)
        if (suite->summary)
            end += sprintf(end, "  %-11s%s\n", suite->name, suite->summary);
    snprintf(end, (size_t)(text + sizeof text - end), "%s", help_end);
    return text;
}

/* Returns the suites that were named. */
static unsigned read_command_line(struct request *request, int argc, char **argv)
{
    *request = (struct request){.ring_size = GIB, .first = "smartcopy"};
    unsigned named = 0;
    while (optind < argc) {
        const int option = option_next(argc, argv, options, help());
        if (option != -1)
            take_option(request, option);
        else if (optind < argc)
            named |= suite_named(argv[optind++]);
    }
    return named;
}

/* An option that changed nothing would pass off one measurement as another. */
static void refuse_unheeded(unsigned given, unsigned heeded, const char *by)
{
    for (const struct option *option = options; option->val != 'h'; option++)
        if (given & ~heeded & (unsigned)option->val)
            fatal("--%s does not apply to %s; see 'smartcopy bench --help'", option->name, by);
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

static size_t usual_rounds(const struct request *request, unsigned chosen)
{
    if (!(chosen & ~suites_with(LONG_TURNS)))
        return LONG_ROUNDS;
    return request->given & OPTION_QUICK ? QUICK_ROUNDS : USUAL_ROUNDS;
}

/* A run of suites. */
struct bench {
    const struct request *request;
    struct routine first, peers[MAX_PEERS];
    struct report *report, *tables;
    struct plot *plot; /* NULL without --svg */
    size_t table_count;
};

static void enter(struct table *table, struct routine routine)
{
    if (table->suite->traits & OVERLAPS && strcmp(routine.name, "libc") == 0)
        routine.copy = memmove;
    table->race.routines[table->race.routine_count++] = routine;
}

static void line_up(const struct bench *bench, struct table *table)
{
    const struct suite *const suite = table->suite;
    const enum operation operation = bench->request->operation;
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
    for (size_t i = 0; i < bench->request->peer_count; i++)
        enter(table, bench->peers[i]);
}

/* In the text a table appears once it is measured, and the first brings the report's start. */
static void publish(struct bench *bench, const struct table *table)
{
    const struct report *const part = table_report(bench->tables, table);
    if (!(bench->request->given & OPTION_JSON)) {
        report_print_text(bench->table_count++ ? part : bench->report, stdout);
        fflush(stdout);
    }
    if (bench->plot)
        table_plot(bench->plot, table);
}

/* Returns the sizes that are left for further tables. */
static const size_t *run_table(struct bench *bench, const struct suite *suite, const size_t *sizes)
{
    const struct request *const request = bench->request;
    const bool one_size = suite->traits & TABLE_PER_SIZE;
    struct table table = {suite, .race = {.rounds = request->rounds,
                                          .turn = suite->turn,
                                          .progress = suite->name,
                                          .verifies = true,
                                          .mixes_rows = one_size}};
    table_set_title(&table, request, "%s", suite->title);
    line_up(bench, &table);
    do
        suite->add_rows(&table, request, *sizes);
    while (*sizes && *++sizes && !one_size);

    struct buffers buffers = {0};
    (suite->traits & ALL_CORES ? unpin_from_core : pin_to_core)();
    race_run(&table.race, &buffers);
    buffers_free(&buffers);
    publish(bench, &table);
    race_free(&table.race);
    return sizes;
}

static const size_t *sizes_of(const struct suite *suite, const struct request *request)
{
    static const size_t none[] = {0};
    if (request->size_count && suite->options & OPTION_SIZE)
        return request->sizes;
    if (request->given & OPTION_QUICK && suite->quick_sizes)
        return suite->quick_sizes;
    return suite->sizes ? suite->sizes : none;
}

static struct bench start_bench(const struct request *request)
{
    struct bench bench = {request, routine_named(request->first, request->operation),
                          .report = report_new()};
    for (size_t i = 0; i < request->peer_count; i++)
        bench.peers[i] = routine_named(request->peers[i], request->operation);

    setup_report(bench.report);
    report_string(bench.report, "operation", NULL, operation_name(request->operation));
    report_append(report_count(bench.report, "rounds", "Rounds", request->rounds),
                  ", interleaved. A cell is their median, ± half the interquartile range");
    report_text(bench.report, "Speed-ups", "2.00x: the first column is twice as fast as this one");
    bench.tables = report_list(bench.report, "tables");

    char *const method = xasprintf(
        "The %s kernel; %s. Bars: medians of %zu interleaved rounds. Lines: interquartile ranges.",
        smartcopy_kernel_name(), libc_name(), request->rounds);
    bench.plot = request->svg_path ? plot_new(host_get()->title, method) : NULL;
    free(method);
    return bench;
}

static void run_suites(const struct request *request, unsigned chosen)
{
    struct bench bench = start_bench(request);
    for (const struct suite *suite = suites; suite->name; suite++) {
        if (!(chosen & bit_of(suite)) ||
            (suite->traits & NOT_QUICK && request->given & OPTION_QUICK))
            continue;
        const size_t *sizes = sizes_of(suite, request);
        do
            sizes = run_table(&bench, suite, sizes);
        while (*sizes);
    }
    if (request->given & OPTION_JSON)
        report_print_json(bench.report, stdout);
    report_free(bench.report);
    if (bench.plot)
        plot_save(bench.plot, request->svg_path);
}

static int run_bench(int argc, char **argv)
{
    struct request request;
    const unsigned named = read_command_line(&request, argc, argv);
    if (request.operation == OPERATION_FILL)
        refuse_unheeded(request.given, ~(unsigned)(OPTION_SRC_OFFSET | OPTION_CHAIN | OPTION_RING),
                        "--memset");
    if (request.routine_name) {
        if (named)
            fatal("--routine runs alone, not with a suite");
        refuse_unheeded(request.given, single_options(&request), "this --routine");
        pin_to_core();
        single_run(&request);
        return EXIT_SUCCESS;
    }
    const unsigned chosen = named ? named : implied_suites(request.given);
    refuse_unheeded(request.given, options_of_suites(chosen), "the suites being run");
    if (!request.rounds)
        request.rounds = usual_rounds(&request, chosen);
    if (!request.mix_count)
        request.mixes[request.mix_count++] = (struct mix){"typical", typical_histogram()};
    run_suites(&request, chosen);
    for (size_t i = 0; i < request.mix_count; i++)
        histogram_free(&request.mixes[i].histogram);
    return EXIT_SUCCESS;
}

const struct command bench_command = {"bench", "race smartcopy against libc and other routines",
                                      run_bench};
