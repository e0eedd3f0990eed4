#include "cli/profile/report.h"

#include "cli/util/escape.h"
#include "cli/util/terminal.h"
#include "cli/util/units.h"
#include "cpudetect/cliff.h"

#include <inttypes.h>
#include <string.h>
#include <sys/wait.h>

enum { MAX_LISTED_PROGRAMS = 8 };

/* Measured in the window on an EPYC Milan. glibc bug 30994 reports 4.4. */
static const double slow_gigabytes_per_second = 3;

const char *const blind_spots[] = {
    "copies inside libc (realloc, strdup, stdio's buffers), and those that the compiler inlined",
    "io_uring, AIO, send and recv, direct system calls, and small reads and writes through stdio",
    "programs that are static, setuid, 32-bit or built for musl, or that lost LD_PRELOAD",
    NULL,
};

const char *const kind_names[KIND_COUNT] = {"copy", "read", "write"};
const char *const kind_plurals[KIND_COUNT] = {"copies", "reads", "writes"};

static double percent(uint64_t part, uint64_t whole)
{
    return whole ? 100 * (double)part / (double)whole : 0;
}

static const char *file_name(const char *path)
{
    const char *const slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static void print_heading(FILE *out, const struct findings *findings)
{
    const struct outcome *const outcome = &findings->outcome;
    fputs("Profile of ", out);
    put_terminal(out, findings->argv[0]);
    fprintf(out, " over %s: ", duration_label(outcome->seconds).text);
    if (!outcome->ended)
        fprintf(out, "still running as process %d", outcome->pid);
    else if (WIFSIGNALED(outcome->status))
        fprintf(out, "ended by signal %d (%s)", WTERMSIG(outcome->status),
                strsignal(WTERMSIG(outcome->status)));
    else
        fprintf(out, "exit status %d", WEXITSTATUS(outcome->status));
    fputs(outcome->others_live_on ? ", with children still running\n" : "\n", out);

    fputs(findings->program_count ? "Programs seen: " : "Programs seen: none", out);
    for (size_t i = 0; i < findings->program_count && i < MAX_LISTED_PROGRAMS; i++) {
        fputs(i ? ", " : "", out);
        put_terminal(out, file_name(findings->programs[i]->path));
    }
    if (findings->program_count > MAX_LISTED_PROGRAMS)
        fprintf(out, " and %zu more", findings->program_count - MAX_LISTED_PROGRAMS);
    fputc('\n', out);
}

static void print_sizes(FILE *out, const struct findings *findings)
{
    static const char bar[] = "##############################";
    const struct amount total = findings->counts->total[KIND_COPY];
    uint64_t tallest = 0;
    for (size_t i = 0; i < SIZE_CLASSES; i++)
        if (findings->size_classes[i].calls > tallest)
            tallest = findings->size_classes[i].calls;
    if (!tallest)
        return;
    fprintf(out, "\n%-14s %12s %9s %9s\n", "Copies from", "calls", "of calls", "of bytes");
    for (size_t i = 0; i < SIZE_CLASSES; i++) {
        const struct amount class = findings->size_classes[i];
        if (!class.calls)
            continue;
        const int width = (int)(percent(class.calls, tallest) / 100 * (sizeof bar - 1));
        fprintf(out, "%11s    %12" PRIu64 " %8.1f%% %8.1f%%%s%.*s\n",
                size_label(size_class_min(i)).text, class.calls, percent(class.calls, total.calls),
                percent(class.bytes, total.bytes), width ? "  " : "", width, bar);
    }
}

static void print_totals(FILE *out, const struct counts *counts)
{
    fprintf(out, "\n%-14s %12s %11s %22s\n", "", "calls", "bytes", "in the Zen 3 window");
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        const struct amount total = counts->total[kind], slow = counts->in_window[kind];
        fprintf(out, "%-14s %12" PRIu64 " %11s %14s %6.1f%%", kind_plurals[kind], total.calls,
                rounded_size_label(total.bytes).text, rounded_size_label(slow.bytes).text,
                percent(slow.bytes, total.bytes));
        if (counts->unjudged_bytes[kind])
            fprintf(out, "  (%s not judged)",
                    rounded_size_label(counts->unjudged_bytes[kind]).text);
        fputc('\n', out);
    }
    fprintf(out, "\nThe window: (destination - source) mod 4096 is %d to %d, ", CLIFF_MIN_DISTANCE,
            CLIFF_MAX_DISTANCE);
    fprintf(out, "and a copy has %d to %d bytes.\n", CLIFF_GLIBC_MIN_COPY, CLIFF_GLIBC_MAX_COPY);
    if (counts->spared_bytes)
        fprintf(out, "Another %s at those distances was in copies that glibc makes with vectors.\n",
                rounded_size_label(counts->spared_bytes).text);
    if (counts->unjudged_bytes[KIND_READ] || counts->unjudged_bytes[KIND_WRITE])
        fputs("Not judged: pipes, sockets and devices, which have no file offset.\n", out);
}

static void print_sites(FILE *out, const struct findings *findings)
{
    if (!findings->bytes_in_window)
        return;
    fprintf(out, "\n%-14s %12s %11s  %s\n", "In the window", "calls", "bytes", "call site");
    uint64_t listed = 0;
    for (size_t i = 0; i < findings->site_count; i++) {
        const struct named_site *const site = &findings->sites[i];
        fprintf(out, "%-14s %12" PRIu64 " %11s  ", kind_names[site->kind], site->in_window.calls,
                rounded_size_label(site->in_window.bytes).text);
        put_terminal(out, file_name(site->module));
        fprintf(out, "+%#" PRIx64, site->offset);
        if (*site->symbol.name) {
            fputs(" in ", out);
            put_terminal(out, site->symbol.name);
        }
        fputc('\n', out);
        listed += site->in_window.bytes;
    }
    if (listed < findings->bytes_in_window)
        fprintf(out, "%39s  elsewhere\n",
                rounded_size_label(findings->bytes_in_window - listed).text);
}

static void print_blind_spots(FILE *out, const struct findings *findings)
{
    fputs("\nThe profile cannot see:\n", out);
    for (const char *const *spot = blind_spots; *spot; spot++)
        fprintf(out, "  - %s\n", *spot);
    if (findings->unseen_bytes)
        fprintf(out, "By the kernel's account, at least %s of reads and writes went unseen.\n",
                rounded_size_label(findings->unseen_bytes).text);
}

static void print_verdict(FILE *out, const struct findings *findings)
{
    static const struct {
        const char *words;
        enum style style;
    } verdicts[] = {
        [VERDICT_CLEAR] = {"Not affected", STYLE_GOOD},
        [VERDICT_NEGLIGIBLE] = {"Hardly affected", STYLE_GOOD},
        [VERDICT_AFFECTED] = {"Affected", STYLE_BAD},
        [VERDICT_UNKNOWN] = {"Unknown", STYLE_WARN},
    };
    const enum verdict verdict = findings->verdict;
    const uint64_t slow = findings->bytes_in_window;
    fprintf(out, "\n%s%s%s: ", out == stdout ? style(verdicts[verdict].style) : "",
            verdicts[verdict].words, out == stdout ? style(STYLE_PLAIN) : "");
    if (verdict == VERDICT_UNKNOWN)
        put_terminal(out, findings->gap);
    else if (verdict == VERDICT_CLEAR)
        fputs("nothing that was seen is in the window", out);
    else
        fprintf(out, "%s in the window, which takes about %s at the %g GB/s of a Zen 3",
                rounded_size_label(slow).text,
                duration_label((double)slow / (slow_gigabytes_per_second * 1e9)).text,
                slow_gigabytes_per_second);
    fputs(".\n", out);
    if (verdict == VERDICT_AFFECTED)
        fputs("Try it under 'smartcopy run', or change the call sites above.\n", out);
}

void findings_print_text(FILE *out, const struct findings *findings)
{
    print_heading(out, findings);
    if (findings->program_count) {
        print_sizes(out, findings);
        print_totals(out, findings->counts);
        print_sites(out, findings);
    }
    print_blind_spots(out, findings);
    print_verdict(out, findings);
}
