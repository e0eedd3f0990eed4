/* smartcopy profile: where a program's time goes, and which fix would gain. */
#include "cli/command.h"
#include "cli/fixes/environment.h"
#include "cli/fixes/sandbox.h"
#include "cli/host/host.h"
#include "cli/host/program.h"
#include "cli/profile/findings.h"
#include "cli/util/memory.h"
#include "cli/util/options.h"
#include "cli/util/output.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define PRELOAD "libsmartcopy-profile.so"

/* For a program that is just being started to reach the profiler's constructor. */
enum { START_UP_MICROSECONDS = 200 * 1000 };

static const char help[] =
    "usage: smartcopy profile [OPTION...] -- PROGRAM [ARGUMENT...]\n"
    "Runs PROGRAM, says how much of its CPU time went to page faults, to copies and to the cliff,\n"
    "and names the one 'smartcopy run' command that is worth trying on this machine, if any.\n"
    "Threads and children count. It needs no root.\n"
    "Exits as the program did (128 + N for signal N), with 0 if it is still running, or with 2\n"
    "when the profile itself fails.\n";

struct settings {
    struct launch launch;
    const char *save, *output;
    bool json;
};

static struct settings parse_settings(int argc, char **argv)
{
    struct settings settings = {0};
    const struct flag flags[] = {
        {"--duration", "TIME", "report after TIME (10, 500ms, 5m) and leave the program running",
         take_seconds, .target = &settings.launch.duration},
        {"--save", "FILE", "save the histogram of copy sizes, for 'smartcopy bench --sizes FILE'",
         take_output, .target = &settings.save},
        {"--output", "FILE", "write the report to FILE, and leave stdout to the program",
         take_output, .target = &settings.output},
        {"--json", NULL, "report in JSON; without --output, the program's stdout goes to stderr",
         take_switch, .target = &settings.json},
        {.take = take_command, .target = &settings.launch.argv},
    };
    flags_parse(argc, argv, help, flags);
    if (!*settings.launch.argv)
        fatal("profile needs a program: smartcopy profile [OPTION...] -- PROGRAM [ARGUMENT...]");
    if (settings.save && settings.output && output_collides(settings.save, settings.output))
        fatal("--save '%s' and --output '%s' are the same file", settings.save, settings.output);
    settings.launch.stdout_to_stderr = settings.json && !settings.output;
    return settings;
}

/* A closed stdout or stderr must not become a file of ours. The program still finds it closed. */
static void reserve_standard_streams(void)
{
    int fd;
    do
        fd = open("/", O_PATH | O_CLOEXEC);
    while (fd >= 0 && fd <= STDERR_FILENO);
    if (fd >= 0)
        close(fd);
}

/* One that merely ignores the preload gets it, for its children. */
static void add_preload(const struct program *program)
{
    const char *const problem =
        program_rejects_preloads(program) ? NULL : environment_add_preload(PRELOAD);
    if (problem)
        fatal("cannot profile: %s", problem);
}

/* What keeps the program's own calls from the profiler, or NULL. */
static const char *gap_in_program(const struct program *program)
{
    const char *reason = program_ignores_preloads(program);
    if (!reason && program->image.has_dropin)
        reason = "links smartcopy's drop-in, whose copies avoid the cliff but are not counted";
    if (!reason)
        reason = fix_bypassed_by(FIX_MEMCPY, &program->image);
    return reason ? formatted("%s %s", program->path, reason) : NULL;
}

/* Loading the profiler is not enough where a program or a library copies by itself. */
static const char *gap_in_process(const struct module *module)
{
    struct program program;
    char *const argv[] = {(char *)module->path, NULL};
    const char *const gap =
        program_inspect(&program, argv, DEPTH_GLANCE) ? gap_in_program(&program) : NULL;
    if (!gap && module->sandboxed)
        return formatted("%s set up a sandbox, which ends the counting in it", module->path);
    if (!gap && module->hidden)
        return formatted("another preload takes the copies of %s", module->path);
    return gap;
}

/* It is in no folder, so it ends with its last user. The program opens it through /proc, and so
 * inherits no descriptor. */
static struct tally *create_tally(void)
{
    const int fd = memfd_create("smartcopy-profile", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    /* Sealed, because a file that was cut short would be a SIGBUS in every process. */
    if (fd < 0 || ftruncate(fd, sizeof(struct tally)) || fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK))
        fatal_errno("cannot create a file of %zu bytes for the counts", sizeof(struct tally));
    struct tally *const tally =
        mmap(NULL, sizeof *tally, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (tally == MAP_FAILED)
        fatal_errno("cannot map the counts");
    tally->magic = TALLY_MAGIC;
    tally->l2_bytes = host_get()->cpu.l2;
    tally->cliff_end = machine_cliff_end();
    const pid_t self = process_self().pid;
    if (!self)
        fatal("cannot profile without /proc");
    if (setenv(TALLY_VARIABLE, formatted("/proc/%d/fd/%d", self, fd), 1))
        fatal_errno("cannot set " TALLY_VARIABLE);
    return tally;
}

/* Returns a copy to free, which may hold any bytes: the program could write to it. */
static struct tally *stop_counting(struct tally *shared, bool still_running)
{
    *(volatile bool *)&shared->stopped = true;
    if (still_running)
        usleep(START_UP_MICROSECONDS);
    struct tally *const copy = aligned_alloc(_Alignof(struct tally), sizeof *copy);
    if (!copy)
        fatal("out of memory");
    return memcpy(copy, shared, sizeof *copy);
}

/* Why much may have gone uncounted, or NULL. */
static const char *gap_in_run(const struct findings *findings, const struct launch *launch)
{
    if (!findings->program_count)
        return formatted("the profiler never reached %s", *launch->argv);
    if (findings->unseen_count)
        return formatted("the profiler never reached the child '%s'%s", *findings->unseen_programs,
                         findings->unseen_count > 1 ? ", among others" : "");
    if (findings->outcome.others_live_on && launch->duration <= 0)
        return formatted("%s left processes running: use --duration to follow them", *launch->argv);
    const char *gap = NULL;
    for (size_t i = 0; i < findings->program_count && !gap; i++)
        gap = gap_in_process(findings->programs[i]);
    return gap;
}

static bool print_report(const struct settings *settings, const struct findings *findings)
{
    struct output file;
    FILE *const out = settings->output ? output_open(&file, settings->output) : stdout;
    report_finish(findings_report(findings), out, settings->json);
    return !settings->output || output_close_or_print(&file);
}

static bool save_histogram(const char *path, const struct findings *findings)
{
    struct histogram histogram = findings_histogram(findings);
    if (!histogram.sizes.count || !histogram.overlaps.count)
        fatal("cannot save '%s': no copies were seen", path);
    struct output file;
    histogram_write(&histogram, output_open(&file, path));
    histogram_free(&histogram);
    return output_close_or_print(&file);
}

static int profile(int argc, char **argv)
{
    supervise_begin();
    const struct settings settings = parse_settings(argc, argv);
    reserve_standard_streams();
    sandbox_risk_trials();
    if (!sandbox_allows_profiler())
        fatal("cannot profile: a seccomp filter forbids a system call that counting takes");
    struct program program;
    if (!program_inspect(&program, settings.launch.argv, DEPTH_FULL))
        fatal_errno("cannot run %s", *settings.launch.argv);
    add_preload(&program);
    const char *gap = gap_in_program(&program);
    if (gap) /* now, and not after an hour's run */
        warning("the profile will be incomplete: %s", gap);
    struct tally *const shared = create_tally();

    struct findings findings = {.argv = settings.launch.argv,
                                .outcome = supervise(&settings.launch)};
    struct tally *const tally = stop_counting(shared, any_alive(&findings.outcome));
    /* We cannot look into a static program, but glibc's settings reach it. */
    if (program.image.linkage == LINKAGE_STATIC_GLIBC && program.glibc.has_hugetlb &&
        !fix_bypassed_by(FIX_HUGE_HEAP, &program.image))
        tally->shards[0].heap.fresh = findings.outcome.usage.faults * PAGE_BYTES;
    findings_add_up(&findings, tally);
    if (!gap && (gap = gap_in_run(&findings, &settings.launch)))
        warning("%s", gap);
    findings.gap = gap;
    findings.machine = machine_measure();
    findings.advice = advise(findings.counts, findings.outcome.usage, &findings.machine);

    supervise_end();
    const bool reported = print_report(&settings, &findings);
    const bool saved = !settings.save || save_histogram(settings.save, &findings);
    free(tally);
    return reported && saved ? exit_status_of(&findings.outcome) : EXIT_TROUBLE;
}

const struct command profile_command = {
    "profile", "find out which fix would speed a program up on this machine", profile};
