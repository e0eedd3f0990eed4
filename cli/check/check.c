/* smartcopy check: is this machine affected, and does smartcopy fix it? */
#include "cli/check/heat-map.h"
#include "cli/check/results.h"
#include "cli/command.h"
#include "cli/host/host.h"
#include "cli/race/race.h"
#include "cli/race/reads.h"
#include "cli/util/memory.h"
#include "cli/util/options.h"
#include "cli/util/output.h"
#include "cli/util/units.h"

#include <stdlib.h>

enum { MAX_PEERS = 4, MAX_SWEEPS = ROLE_PEER + MAX_PEERS };
enum { EXIT_CLIFF = 1, EXIT_NOISY = 3 };

static const double MAX_SECONDS = 8.5, TURN_SECONDS = 100e-6;

static const char HELP[] =
    "usage: smartcopy check [--peer LIB.so:SYMBOL]... [--svg FILE] [--json]\n"
    "\n"
    "Looks for distances d = (dst - src) mod 4096 at which copying is many times\n"
    "slower than usual: in raw rep movsb, libc's memcpy, smartcopy and Linux's\n"
    "read(). Takes under 10 seconds.\n"
    "\n"
    "  --peer LIB.so:SYMBOL  check this memcpy too (up to 4)\n"
    "  --svg FILE            also draw the heat map into FILE\n"
    "  --json                print the CPU, the verdict and every sample as JSON\n"
    "  -h, --help            print this text\n"
    "\n"
    "Exit status:\n"
    "  0  programs here hit no cliff\n"
    "  1  libc's memcpy, a long read() into a block from malloc, or a peer hits one\n"
    "  2  a wrong call or a failure\n"
    "  3  the machine was too noisy to tell\n"
    "\n"
    "`smartcopy run -- smartcopy check` shows whether smartcopy fixes the machine.\n";

struct request {
    const char *svg_path;
    bool json;
    size_t peer_count;
    struct routine peers[MAX_PEERS];
};

static struct request parse_request(int argc, char **argv)
{
    static const struct option options[] = {{"peer", required_argument, NULL, 'p'},
                                            {"svg", required_argument, NULL, 's'},
                                            {"json", no_argument, NULL, 'j'},
                                            OPTIONS_END};
    struct request request = {0};
    for (int option; (option = option_next(argc, argv, options, HELP)) != -1;) {
        if (option == 'j')
            request.json = true;
        else if (option == 's')
            request.svg_path = optarg;
        else if (request.peer_count == MAX_PEERS)
            fatal("--peer may be given at most %d times", MAX_PEERS);
        else
            request.peers[request.peer_count++] = routine_peer(optarg, OPERATION_COPY);
    }
    option_refuse_operands(argc, argv);
    if (request.svg_path)
        output_check(request.svg_path);
    return request;
}

/* The size of the published slow read. It is never touched, so it costs no memory. */
static unsigned malloc_page_offset(void)
{
    void *const volatile block = malloc(64 * MIB);
    if (!block)
        fatal_errno("cannot allocate 64 MiB");
    const unsigned offset = (unsigned)((uintptr_t)block % PAGE_BYTES);
    free(block);
    return offset;
}

static void run_read_to_mid_page(void *job, size_t repeats)
{
    struct task task = *((const struct job *)job)->task;
    task.dst = PAGE_BYTES / 2;
    run_read(&(struct job){.task = &task}, repeats);
}

/* The time of a read() to that page offset, over that of a read() to the middle of a page. */
static double read_slowdown(unsigned page_offset)
{
    struct race race = {{{.run = run_read_to_mid_page}, {.run = run_read}},
                        .routine_count = 2,
                        .rounds = MAX_ROUNDS,
                        .turn.seconds = TURN_SECONDS};
    struct buffers buffers = {0};
    race_add(&race, &buffer_reads, (struct task){MAX_READ_SIZE, .dst = page_offset}, "malloc");
    race_run(&race, &buffers);
    const double slowdown = row_speedup(race.rows, 1).median;
    race_free(&race);
    buffers_free(&buffers);
    return slowdown;
}

static struct sweep *enter(struct sweep *next, enum role role, struct routine routine)
{
    next->role = role;
    next->routine = routine;
    return next + 1;
}

static size_t enter_routines(struct sweep sweeps[MAX_SWEEPS], const struct request *request)
{
    struct sweep *next = sweeps;
    if (smartcopy_rep_copier())
        next = enter(next, ROLE_REP_MOVSB, routine_named("rep_movsb", OPERATION_COPY));
    next = enter(next, ROLE_LIBC, routine_named("libc", OPERATION_COPY));
    next = enter(next, ROLE_SMARTCOPY, routine_named("smartcopy", OPERATION_COPY));
    next = enter(next, ROLE_READ, (struct routine){.name = "read()"});
    for (size_t i = 0; i < request->peer_count; i++)
        next = enter(next, ROLE_PEER, request->peers[i]);
    return (size_t)(next - sweeps);
}

static int run_check(int argc, char **argv)
{
    const struct request request = parse_request(argc, argv);
    struct sweep *const sweeps = xcalloc(MAX_SWEEPS, sizeof *sweeps);
    struct findings *const findings = xcalloc(MAX_SWEEPS, sizeof *findings);
    pin_to_core();
    const unsigned malloc_offset = malloc_page_offset();
    const struct survey survey = {.cpu = host_get()->cpu,
                                  .malloc_offset = malloc_offset,
                                  .malloc_slowdown = read_slowdown(malloc_offset),
                                  .count = enter_routines(sweeps, &request),
                                  .findings = findings};
    sweeps_run(sweeps, survey.count, MAX_SECONDS);
    for (size_t i = 0; i < survey.count; i++)
        analyse_sweep(&findings[i], &sweeps[i]);

    report_finish(survey_report(&survey, request.json), stdout, request.json);
    if (request.svg_path)
        plot_save(heat_map_plot(&survey, host_get()->title), request.svg_path);

    const enum verdict verdict = survey_verdict(&survey);
    free(findings);
    free(sweeps);
    return verdict == VERDICT_CLIFF ? EXIT_CLIFF : verdict == VERDICT_NOISY ? EXIT_NOISY : 0;
}

const struct command check_command = {
    "check", "find out whether this machine has the cliff, and whether programs hit it", run_check};
