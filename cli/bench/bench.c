/* smartcopy bench: the command line, and the order of work. */
#include "cli/bench/bench.h"
#include "cli/command.h"
#include "cli/util/memory.h"
#include "cli/util/options.h"
#include "cli/util/output.h"
#include "cli/util/terminal.h"
#include "cli/util/units.h"

#include <stdlib.h>
#include <strings.h>

static const char help[] =
    "usage: smartcopy bench [SUITE...] [OPTION...]\n"
    "       smartcopy bench --routine NAME (--size SIZE | --file FILE) [--count N] [OPTION...]\n"
    "\n"
    "Races smartcopy against libc and any peers, in interleaved rounds. Without a SUITE it runs\n"
    "those that the options call for, or else the first four.\n"
    "\n"
    "  mix        calls of mixed sizes, as programs make them\n"
    "  sizes      one size repeated, from 1 B to 64 MiB\n"
    "  distances  one size at each (dst - src) mod 4096, where the cliff shows\n"
    "  read       a cached file: smartcopy_read_file, and read() at each buffer offset\n"
    "  grid       20 sizes from 1 B to 8 MiB, each at five pairs of offsets\n"
    "  cold       1 KB to 5 MB, to and from memory that is in no cache\n"
    "  move       between buffers that overlap\n"
    "  large      64 MiB and 512 MiB\n"
    "  edge       short calls beside an absent page, at NULL, and there and back\n"
    "  ring       smartcopy_stream beside memcpy: throughput, and the harm to a hot working set\n"
    "\n"
    "  --quick            fewer rows and rounds\n"
    "  --memset           race fills in place of copies: not in read, move or ring\n"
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

enum trait {
    USUAL = 1 << 0,       /* runs when none is called for */
    COPIES_ONLY = 1 << 1, /* makes no sense for fills */
    SHOWS_REP = 1 << 2,   /* a bare `rep movsb` or `rep stosb` has a column */
    LONG_TURNS = 1 << 3,  /* so that fewer rounds will do */
};

/* A set of suites has a bit for each of these. */
static const struct {
    const char *name;
    void (*run)(struct bench *bench);
    unsigned traits;
    unsigned options; /* that it heeds, besides those that all do */
} suites[] = {
    {"mix", suite_mix, USUAL | SHOWS_REP, OPTION_ROUTINES | OPTION_MIXES},
    {"sizes", suite_sizes, USUAL | SHOWS_REP, OPTION_ROUTINES | OPTION_SIZE | OPTION_OFFSETS},
    {"distances", suite_distances, USUAL | SHOWS_REP,
     OPTION_ROUTINES | OPTION_SIZE | OPTION_SRC_OFFSET},
    {"read", suite_read, USUAL | COPIES_ONLY, OPTION_SIZE},
    {"grid", suite_grid, 0, OPTION_ROUTINES | OPTION_SIZE},
    {"cold", suite_cold, LONG_TURNS, OPTION_ROUTINES | OPTION_SIZE | OPTION_WORKING_SET},
    {"move", suite_move, COPIES_ONLY, OPTION_ROUTINES | OPTION_SIZE},
    {"large", suite_large, LONG_TURNS, OPTION_ROUTINES},
    {"edge", suite_edge, 0, OPTION_ROUTINES},
    {"ring", suite_ring, COPIES_ONLY | SHOWS_REP,
     OPTION_ROUTINES | OPTION_SIZE | OPTION_OFFSETS | OPTION_RING},
};

static unsigned suites_with(enum trait trait)
{
    unsigned set = 0;
    for (size_t i = 0; i < COUNT_OF(suites); i++)
        set |= suites[i].traits & trait ? 1U << i : 0;
    return set;
}

static unsigned suite_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(suites); i++)
        if (strcasecmp(name, suites[i].name) == 0)
            return 1U << i;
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

static void take_option(struct bench *bench, int option)
{
    bench->given |= (unsigned)option;
    switch (option) {
    case OPTION_SIZE:
        bench->sizes[next_use("--size", &bench->size_count, MAX_SIZES)] =
            option_size("--size", optarg, 1, MAX_BUFFER);
        break;
    case OPTION_SRC_OFFSET:
        bench->src_offset = option_size("--src-offset", optarg, 0, MAX_OFFSET);
        break;
    case OPTION_DST_OFFSET:
        bench->dst_offset = option_size("--dst-offset", optarg, 0, MAX_OFFSET);
        break;
    case OPTION_HISTOGRAM:
        bench->histograms[next_use("--sizes", &bench->histogram_count, MAX_HISTOGRAMS)] = optarg;
        break;
    case OPTION_RING:
        bench->ring_size = option_size("--ring", optarg, 1, MAX_BUFFER);
        break;
    case OPTION_WORKING_SET:
        bench->working_set = option_size("--working-set", optarg, 1, MAX_BUFFER);
        break;
    case OPTION_MEMSET:
        bench->operation = OPERATION_FILL;
        break;
    case OPTION_FIRST:
        bench->first = optarg;
        break;
    case OPTION_PEER:
        bench->peers[next_use("--peer", &bench->peer_count, MAX_PEERS)] = optarg;
        break;
    case OPTION_ROUNDS:
        bench->rounds = option_count("--rounds", optarg, 1, MAX_ROUNDS);
        break;
    case OPTION_SVG:
        output_check(bench->svg_path = optarg);
        break;
    case OPTION_ROUTINE:
        bench->routine_name = optarg;
        break;
    case OPTION_COUNT:
        bench->count = option_count("--count", optarg, 1, SIZE_MAX);
        break;
    case OPTION_FILE:
        bench->file = optarg;
        break;
    default: /* `given` says it all */
        break;
    }
}

/* Returns the suites that were named. */
static unsigned read_command_line(struct bench *bench, int argc, char **argv)
{
    *bench = (struct bench){.ring_size = GIB, .first = "smartcopy"};
    unsigned named = 0;
    while (optind < argc) {
        const int option = option_next(argc, argv, options, help);
        if (option != -1)
            take_option(bench, option);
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
    for (size_t suite = 0; suite < COUNT_OF(suites); suite++)
        if (chosen & 1U << suite)
            heeded |= suites[suite].options;
    return heeded;
}

static size_t usual_rounds(const struct bench *bench, unsigned chosen)
{
    if (!(chosen & ~suites_with(LONG_TURNS)))
        return LONG_ROUNDS;
    return bench->given & OPTION_QUICK ? QUICK_ROUNDS : USUAL_ROUNDS;
}

static struct columns line_up(const struct bench *bench, bool with_rep, struct routine first,
                              const struct routine *peers)
{
    struct columns columns = {.count = 2,
                              .routines = {first, routine_named("libc", bench->operation)}};
    if (with_rep && X86_64) {
        columns.reference = columns.count++;
        columns.routines[columns.reference] = routine_named(
            bench->operation == OPERATION_FILL ? "rep_stosb" : "rep_movsb", bench->operation);
    }
    for (size_t i = 0; i < bench->peer_count; i++)
        columns.routines[columns.count++] = peers[i];
    return columns;
}

static void run_suites(struct bench *bench, unsigned chosen)
{
    const struct routine first = routine_named(bench->first, bench->operation);
    struct routine peers[MAX_PEERS] = {0};
    for (size_t i = 0; i < bench->peer_count; i++)
        peers[i] = routine_named(bench->peers[i], bench->operation);
    if (!bench->rounds)
        bench->rounds = usual_rounds(bench, chosen);

    const bool as_text = !(bench->given & OPTION_JSON);
    struct table **unprinted = &bench->tables;
    for (size_t suite = 0; suite < COUNT_OF(suites); suite++) {
        if (!(chosen & 1U << suite))
            continue;
        bench->routines = line_up(bench, suites[suite].traits & SHOWS_REP, first, peers);
        suites[suite].run(bench);
        progress_clear();
        for (; as_text && *unprinted; unprinted = &(*unprinted)->next) {
            if (unprinted == &bench->tables)
                report_text_preamble(bench);
            report_text_table(*unprinted);
        }
    }
    if (!as_text)
        report_json(bench);
    if (bench->svg_path) {
        struct output output;
        report_svg(bench, output_open(&output, bench->svg_path));
        output_close(&output);
    }
    tables_free(bench->tables);
}

static int run_bench(int argc, char **argv)
{
    struct bench bench;
    const unsigned named = read_command_line(&bench, argc, argv);
    if (bench.operation == OPERATION_FILL)
        refuse_unheeded(bench.given, ~(unsigned)(OPTION_SRC_OFFSET | OPTION_CHAIN | OPTION_RING),
                        "--memset");
    pin_to_core();
    if (bench.routine_name) {
        if (named)
            fatal("--routine runs alone, not with a suite");
        refuse_unheeded(bench.given, single_options(&bench), "this --routine");
        single_run(&bench);
    } else {
        const unsigned chosen = named ? named : implied_suites(bench.given);
        refuse_unheeded(bench.given, options_of_suites(chosen), "the suites being run");
        run_suites(&bench, chosen);
    }
    return EXIT_SUCCESS;
}

const struct command bench_command = {"bench", "race smartcopy against libc and other routines",
                                      run_bench};
