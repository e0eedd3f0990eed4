#include "cli/profile/report.h"

#include "cli/util/escape.h"
#include "cli/util/terminal.h"
#include "cli/util/units.h"

#include <inttypes.h>
#include <string.h>
#include <sys/wait.h>

enum { MAX_LISTED_PROGRAMS = 8 };

const char *const blind_spots[] = {
    "copies inside libc (realloc, strdup, stdio's buffers), and those that the compiler inlined",
    "io_uring, AIO, sendfile, direct system calls, and small reads and writes through stdio",
    "programs that are static, setuid, 32-bit or musl's, or lost LD_PRELOAD, or run as another "
    "user",
    NULL,
};

static const struct {
    const char *words;
    enum style style;
} verdicts[] = {
    [VERDICT_CLEAR] = {"Not affected", STYLE_GOOD},
    [VERDICT_NEGLIGIBLE] = {"Hardly affected", STYLE_GOOD},
    [VERDICT_UNKNOWN] = {"Unknown", STYLE_WARN},
    [VERDICT_AFFECTED] = {"Affected", STYLE_BAD},
};

static const char *const remedies[KIND_COUNT] = {
    [KIND_COPY] = "try 'smartcopy run', whose memcpy preload avoids the cliff",
    [KIND_READ] = "try 'smartcopy run', whose io preload covers read, pread and fread",
    [KIND_WRITE] = "no preload covers them, so move the buffer at the call sites above",
};

static double percent(uint64_t part, uint64_t whole)
{
    return whole ? 100 * (double)part / (double)whole : 0;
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
        put_terminal(out, basename(findings->programs[i]->path));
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

static void print_totals(FILE *out, const struct findings *findings)
{
    const struct counts *const counts = findings->counts;
    fprintf(out, "\n%-14s %12s %11s %11s %21s\n", "", "calls", "bytes", "not judged",
            "in the Zen 3 window");
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        const struct amount total = counts->total[kind], slow = counts->in_window[kind];
        fprintf(out, "%-14s %12" PRIu64 " %11s %11s %13s %6.1f%%\n", kind_plurals[kind],
                total.calls, rounded_size_label(total.bytes).text,
                rounded_size_label(counts->unjudged_bytes[kind]).text,
                rounded_size_label(slow.bytes).text,
                percent(slow.bytes, counts->judged_bytes[kind]));
    }
    fprintf(out, "\nThe window: (destination - source) mod 4096 is %d to %d, ", CLIFF_MIN_DISTANCE,
            CLIFF_MAX_DISTANCE);
    if (!findings->max_copy)
        fputs("and this glibc keeps copies out of it.\n", out);
    else
        fprintf(out, "and a copy has %" PRIu64 " to %" PRIu64 " bytes.\n", findings->min_copy,
                findings->max_copy);
    if (counts->spared_bytes)
        fprintf(out, "Another %s at those distances was in copies that glibc makes with vectors.\n",
                rounded_size_label(counts->spared_bytes).text);
    if (counts->unjudged_bytes[KIND_READ] || counts->unjudged_bytes[KIND_WRITE])
        fputs("Not judged: sockets, pipes and devices, which have no file offset.\n", out);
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
        put_terminal(out, basename(site->module));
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

static void print_fresh(FILE *out, const struct findings *findings)
{
    const uint64_t *const fresh = findings->counts->fresh_bytes;
    fprintf(out, "\nInto fresh memory, by calls of %s or more: %s", size_label(FRESH_MIN_CALL).text,
            rounded_size_label(findings->fresh_bytes).text);
    if (findings->fresh_bytes)
        fprintf(out, " (copies %s, fills %s, file reads %s)",
                rounded_size_label(fresh[WRITER_COPY]).text,
                rounded_size_label(fresh[WRITER_FILL]).text,
                rounded_size_label(fresh[WRITER_READ]).text);
    fputs(".\n", out);
    if (findings->fresh_bytes && findings->against_prefault)
        fprintf(out, "Prefaulting would not pay: %s.\n", findings->against_prefault);
}

static void print_blind_spots(FILE *out, const struct findings *findings)
{
    fputs("\nThe profile cannot see:\n", out);
    for (const char *const *spot = blind_spots; *spot; spot++)
        fprintf(out, "  - %s\n", *spot);
    if (findings->unseen_bytes)
        fprintf(out, "By Linux's account, at least %s of reads and writes went unseen.\n",
                rounded_size_label(findings->unseen_bytes).text);
}

static void print_verdict(FILE *out, const struct findings *findings)
{
    const enum verdict verdict = findings->verdict;
    const uint64_t slow = findings->bytes_in_window;
    fprintf(out, "\n%s%s%s: ", out == stdout ? style(verdicts[verdict].style) : "",
            verdicts[verdict].words, out == stdout ? style(STYLE_PLAIN) : "");
    if (verdict == VERDICT_UNKNOWN)
        put_terminal(out, findings->gaps);
    else if (verdict == VERDICT_CLEAR)
        fputs("nothing that was judged is in the window", out);
    else
        fprintf(out, "%s in the window, which takes about %s at the %d GB/s of a Zen 3",
                rounded_size_label(slow).text,
                duration_label((double)slow / (CLIFF_GIGABYTES_PER_SECOND * 1e9)).text,
                CLIFF_GIGABYTES_PER_SECOND);
    fputs(".\n", out);
}

static void print_advice(FILE *out, const struct findings *findings)
{
    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        if (findings->kind_verdicts[kind] == VERDICT_AFFECTED)
            fprintf(out, "For the %s: %s.\n", kind_plurals[kind], remedies[kind]);
    if (findings->verdict == VERDICT_AFFECTED && findings->gaps) {
        fputs("There may be more: ", out);
        put_terminal(out, findings->gaps);
        fputs(".\n", out);
    }
    const uint64_t faulted = findings->counts->prefault_bytes;
    if (!findings->against_prefault)
        fprintf(out,
                "On any CPU, try 'smartcopy run --prefault': %s came page by page, which takes "
                "about %s.\n",
                rounded_size_label(faulted).text, duration_label(fault_seconds(faulted)).text);
}

void findings_print_text(FILE *out, const struct findings *findings)
{
    print_heading(out, findings);
    if (findings->program_count) {
        print_sizes(out, findings);
        print_totals(out, findings);
        print_sites(out, findings);
        print_fresh(out, findings);
    }
    print_blind_spots(out, findings);
    print_verdict(out, findings);
    print_advice(out, findings);
}
