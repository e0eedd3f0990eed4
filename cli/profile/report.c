#include "cli/host/image.h"
#include "cli/profile/findings.h"
#include "cli/util/escape.h"
#include "cli/util/memory.h"
#include "cli/util/units.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

enum { MAX_REPORTED_SITES = 20 };

static const char *const kind_names[KIND_COUNT] = {"copy", "read", "write"};
static const char *const kind_plurals[KIND_COUNT] = {"copies", "reads", "writes"};

static const char *const blind_spots[] = {
    "copies inside libc (realloc, strdup, stdio's buffers), and those that the compiler inlined",
    "calls from the constructors of libraries that a program starts with",
    "send, recv, io_uring, sendfile, direct system calls, and small reads and writes through stdio",
    "programs that are static, setuid, 32-bit or musl's, lost LD_PRELOAD, or run as another user",
};

static char *shell_line(char *const *words)
{
    char *line;
    size_t size;
    FILE *const out = open_memstream(&line, &size);
    for (char *const *word = words; out && *word; word++) {
        fputs(word == words ? "" : " ", out);
        put_shell_visibly(out, *word);
    }
    if (!out || fclose(out))
        fatal("out of memory");
    char *const kept = formatted("%s", line);
    free(line);
    return kept;
}

static struct report *add_share(struct report *time, const char *key, const char *label,
                                double share)
{
    return report_reword(report_number(time, key, label, share), "%.0f%%", 100 * share);
}

static void add_time(struct report *report, const struct findings *findings)
{
    const struct advice *const advice = &findings->advice;
    const uint64_t count = findings->outcome.usage.faults;
    struct report *const time = report_object(report, "time");
    report_number(time, "cpu_seconds", NULL, advice->cpu_seconds);
    report_count(time, "page_faults", NULL, count);
    report_append(add_share(time, "fault_share", "Page faults", advice->fault_share),
                  " of the CPU time (%" PRIu64 " at %s); %.0f%% in reach of malloc's settings%s",
                  count, duration_label(findings->machine.fault_seconds).text,
                  100 * advice->heap_share,
                  advice->heap_is_sparse ? ", but the heap is sparse" : "");
    report_number(time, "heap_fault_share", NULL, advice->heap_share);
    add_share(time, "copy_share", "Copies", advice->copy_share);
    const char *const label = findings->machine.cliff_byte_seconds > 0 ? "The cliff" : NULL;
    struct report *const cliff = add_share(time, "cliff_share", label, advice->cliff_share);
    if (advice->incurable_share >= 0.01)
        report_append(cliff, "; %.0f%% in calls that no preload helps: move their buffers",
                      100 * advice->incurable_share);
}

static void add_advice(struct report *report, const struct findings *findings)
{
    static const char *const runs[] = {[REMEDY_RUN] = "run",
                                       [REMEDY_HUGE_HEAP] = "run --huge-heap",
                                       [REMEDY_PREFAULT] = "run --prefault"};
    const struct advice *const advice = &findings->advice;
    char *const self = shell_line((char *[]){program_invocation_name, NULL});
    char *const bare = shell_line(findings->argv);
    char *const fixed = formatted("%s %s -- %s", self, runs[advice->best], bare);
    char *const both = shell_line((char *[]){bare, fixed, NULL});
    /* hyperfine's usual shell does not know $'...'. */
    char *const check =
        formatted("hyperfine --warmup 2 %s%s%s", strstr(fixed, "$'") ? "--shell bash " : "",
                  exit_status_of(&findings->outcome) ? "--ignore-failure " : "", both);

    struct report *const part = report_object(report, "advice");
    if (advice->is_worthwhile) {
        report_style(report_string(part, "command", "Try", fixed), STYLE_GOOD);
        report_text(part, "Expect", "about %.0f%% less CPU time%s", 100 - 100 / advice->speedup,
                    advice->best == REMEDY_HUGE_HEAP ? "; compare the peak memory too" : "");
    } else {
        report_reword(report_string(part, "command", "Advice", NULL),
                      "nothing here would gain 5%%%s",
                      findings->gap ? ", as far as the profile could see" : "");
    }
    report_number(part, "speedup", NULL, advice->speedup);
    report_string(part, "check", findings->outcome.ended ? "Check" : NULL, check);
}

static void add_count_or_null(struct report *parent, const char *key, bool present, uint64_t value)
{
    if (present)
        report_count(parent, key, NULL, value);
    else
        report_null(parent, key);
}

static void add_run(struct report *report, const struct findings *findings)
{
    const struct outcome *const outcome = &findings->outcome;
    const int status = outcome->status;
    size_t words = 0;
    while (findings->argv[words])
        words++;
    struct report *const field =
        report_strings(report, "command", "Program", (const char *const *)findings->argv, words);
    report_reword(field, "%s, for %s (%s of CPU time): ", *findings->argv,
                  duration_label(outcome->seconds).text,
                  duration_label(findings->advice.cpu_seconds).text);
    if (!outcome->ended)
        report_append(field, "still running as process %d", outcome->pid);
    else if (WIFSIGNALED(status))
        report_append(field, "ended by signal %d (%s)", WTERMSIG(status),
                      strsignal(WTERMSIG(status)));
    else
        report_append(field, "exit status %d", WEXITSTATUS(status));
    report_count(report, "pid", NULL, (uint64_t)outcome->pid);
    report_number(report, "seconds", NULL, outcome->seconds);
    add_count_or_null(report, "exit_status", outcome->ended && WIFEXITED(status),
                      (uint64_t)WEXITSTATUS(status));
    add_count_or_null(report, "signal", outcome->ended && WIFSIGNALED(status),
                      (uint64_t)WTERMSIG(status));
    report_bool(report, "running", NULL, any_alive(outcome));
    report_string(report, "warning", findings->gap ? "Incomplete" : NULL, findings->gap);
}

static void add_programs(struct report *report, const struct findings *findings)
{
    struct report *const programs = report_list(report, "programs");
    uint64_t min_copy = 0, max_copy = 0;
    for (size_t i = 0; i < findings->program_count; i++) {
        const struct module *const program = findings->programs[i];
        struct report *const row = report_object(programs, ITEM);
        report_string(row, "path", NULL, program->path);
        report_count(row, "starts", NULL, program->starts);
        report_count(row, "glibc_minor", NULL, program->glibc);
        const struct cliff_glibc *const release = cliff_glibc((unsigned)program->glibc);
        if (release->max && (!max_copy || release->min < min_copy))
            min_copy = release->min;
        if (release->max > max_copy)
            max_copy = release->max;
    }
    report_strings(report, "unseen_programs", NULL, findings->unseen_programs,
                   findings->unseen_count);
    struct report *const window = report_object(report, "window");
    report_count(window, "min_distance", NULL, CLIFF_MIN_DISTANCE);
    report_count(window, "max_distance", NULL, CLIFF_MAX_DISTANCE);
    report_count(window, "min_copy", NULL, min_copy);
    report_count(window, "max_copy", NULL, max_copy);
}

/* What the cliff would do on a Zen 3, whatever this CPU is. A later one outranks an earlier. */
enum impact { IMPACT_CLEAR, IMPACT_NEGLIGIBLE, IMPACT_UNKNOWN, IMPACT_AFFECTED };
static const char *const impact_names[] = {"clear", "negligible", "unknown", "affected"};

static enum impact impact_of(const struct findings *findings, enum kind kind)
{
    const uint64_t slow = findings->counts->in_window[kind].bytes;
    const double seconds = (double)slow / (CLIFF_GIGABYTES_PER_SECOND * 1e9);
    if (slow >= MIB && seconds >= findings->advice.cpu_seconds / 100)
        return IMPACT_AFFECTED;
    return findings->gap ? IMPACT_UNKNOWN : slow ? IMPACT_NEGLIGIBLE : IMPACT_CLEAR;
}

static void add_totals(struct report *report, const struct findings *findings)
{
    const struct counts *const counts = findings->counts;
    struct report *const table = report_table(report);
    enum impact worst = IMPACT_CLEAR;
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        struct report *const row = report_object(table, kind_plurals[kind]);
        report_text(row, "", "%s", kind_plurals[kind]);
        report_count(row, "calls", "calls", counts->total[kind].calls);
        report_bytes(row, "bytes", "bytes", counts->total[kind].bytes);
        report_count(row, "window_calls", NULL, counts->in_window[kind].calls);
        report_bytes(row, "window_bytes", "on a Zen 3's cliff", counts->in_window[kind].bytes);
        if (kind == KIND_COPY)
            report_count(row, "spared_bytes", NULL, counts->spared_bytes);
        else
            report_count(row, "unjudged_bytes", NULL, counts->unjudged_bytes[kind]);
        const enum impact impact = impact_of(findings, kind);
        report_string(row, "verdict", NULL, impact_names[impact]);
        worst = impact > worst ? impact : worst;
    }
    report_string(report, "verdict", NULL, impact_names[worst]);
    const uint64_t seen = counts->total[KIND_READ].bytes + counts->total[KIND_WRITE].bytes;
    const uint64_t moved = findings->outcome.usage.io_bytes;
    report_count(report, "unseen_bytes", NULL, moved > seen ? moved - seen : 0);
}

static void add_fresh(struct report *report, const struct findings *findings)
{
    const uint64_t *const bytes = findings->counts->fresh_bytes;
    struct report *const fresh = report_object(report, "fresh");
    report_count(fresh, "bytes", NULL,
                 bytes[WRITER_COPY] + bytes[WRITER_FILL] + bytes[WRITER_READ]);
    report_count(fresh, "copy_bytes", NULL, bytes[WRITER_COPY]);
    report_count(fresh, "fill_bytes", NULL, bytes[WRITER_FILL]);
    report_count(fresh, "read_bytes", NULL, bytes[WRITER_READ]);
    report_count(fresh, "min_call", NULL, FRESH_MIN_CALL);
    struct report *const prefault = report_object(report, "prefault");
    report_bool(prefault, "suggested", NULL, !findings->advice.against_prefault);
    report_count(prefault, "bytes", NULL, findings->counts->prefault_bytes);
    report_string(prefault, "why_not", NULL, findings->advice.against_prefault);
}

static void add_sites(struct report *report, const struct tally *tally)
{
    struct report *const table = report_table(report_list(report, "sites"));
    for (size_t i = 0; i < MAX_REPORTED_SITES && tally->sites[i].in_window.bytes; i++) {
        const struct site *const site = &tally->sites[i];
        const char *const module = tally->modules[site_module(site->key)].path;
        const uint64_t offset = site_offset(site->key);
        const struct bytes file = bytes_map(module);
        const struct symbol symbol = image_symbol_at(file, offset);
        struct report *const row = report_object(table, ITEM);
        report_string(row, "kind", "On that cliff", kind_names[site_kind(site->key)]);
        report_count(row, "calls", "calls", site->in_window.calls);
        report_bytes(row, "bytes", "bytes", site->in_window.bytes);
        report_reword(report_string(row, "module", "call site", module), "%s+%#" PRIx64 "%s%s",
                      basename(module), offset, *symbol.name ? " in " : "", symbol.name);
        report_count(row, "offset", NULL, offset);
        report_string(row, "symbol", NULL, *symbol.name ? symbol.name : NULL);
        add_count_or_null(row, "symbol_offset", *symbol.name, symbol.offset);
        bytes_unmap(file);
    }
}

static void add_sizes(struct report *report, const struct findings *findings)
{
    struct report *const table = report_table(report_list(report, "sizes"));
    for (size_t bits = 0; bits < SIZE_CLASSES; bits++) {
        const struct amount amount = findings->size_classes[bits];
        if (!amount.calls)
            continue;
        const uint64_t min = bits ? UINT64_C(1) << (bits - 1) : 0;
        struct report *const row = report_object(table, ITEM);
        report_reword(report_count(row, "min", "Copies from", min), "%s", size_label(min).text);
        report_count(row, "max", NULL, bits ? 2 * min - 1 : 0);
        report_count(row, "calls", "calls", amount.calls);
        report_bytes(row, "bytes", "bytes", amount.bytes);
    }
}

struct report *findings_report(const struct findings *findings)
{
    struct report *const report = report_new();
    add_time(report, findings);
    add_advice(report, findings);
    report_gap(report);
    add_run(report, findings);
    add_programs(report, findings);
    report_gap(report);
    add_totals(report, findings);
    add_fresh(report, findings);
    report_gap(report);
    add_sites(report, findings->tally);
    report_gap(report);
    add_sizes(report, findings);
    report_strings(report, "cannot_see", NULL, blind_spots, COUNT_OF(blind_spots));
    return report;
}
