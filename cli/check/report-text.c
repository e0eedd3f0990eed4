#include "cli/check/picture.h"
#include "cli/host/host.h"
#include "cli/util/escape.h"
#include "cli/util/terminal.h"
#include "cli/util/units.h"

#include <string.h>

enum { NAME_WIDTH = 11 };

static void print_span(struct span span)
{
    printf(span.first == span.last ? "d = %u" : "d = %u..%u", span.first, span.last);
    if (span.last < span.first)
        printf(" (through 0)");
}

static void print_window(const struct window *window)
{
    printf("%sslow at ", style(STYLE_BAD));
    print_span(window->span);
    printf("%s, for %s", style(STYLE_PLAIN), size_label(window->size_min).text);
    if (window->size_max > window->size_min)
        printf(" to %s", size_label(window->size_max).text);
    const double gb_per_s = (double)window->deepest_size / window->slow_ns;
    printf("\n%*s%.1f times slower at %s: %.3g GB/s, not %.3g\n", NAME_WIDTH, "", window->depth,
           size_label(window->deepest_size).text, gb_per_s, gb_per_s * window->depth);
    if (window->shoulder_depth > 0) {
        printf("%*s%.1f times slower over the rest of ", NAME_WIDTH, "", window->shoulder_depth);
        print_span(window->shoulder);
        putchar('\n');
    }
}

static void print_routine(const struct findings *findings)
{
    const char *const name = findings->sweep->routine.name;
    put_terminal(stdout, name);
    if (strlen(name) < NAME_WIDTH)
        printf("%*s", NAME_WIDTH - (int)strlen(name), "");
    else
        printf("\n%*s", NAME_WIDTH, "");

    for (size_t i = 0; i < findings->window_count; i++) {
        printf("%*s", i ? NAME_WIDTH : 0, "");
        print_window(&findings->windows[i]);
    }
    if (findings->noisy)
        printf("%*s%stoo noisy or too slow to rule out a%s window%s\n",
               findings->window_count ? NAME_WIDTH : 0, "", style(STYLE_WARN),
               findings->window_count ? "nother" : "", style(STYLE_PLAIN));
    else if (!findings->window_count)
        printf("no slow window, up to %s\n",
               size_label(findings->sweep->rows[findings->sweep->row_count - 1].size).text);
}

static void print_malloc(const struct survey *survey, const struct findings *reads)
{
    printf("%-*sa large block starts at page + %u", NAME_WIDTH, "malloc", survey->malloc_offset);
    if (malloc_is_on_cliff(survey, reads))
        printf(", inside that window");
    printf(":\n%*sa long read() into it takes %.1f times as long as into a well placed one\n",
           NAME_WIDTH, "", survey->malloc_slowdown);
}

static void print_agreement(const struct survey *survey)
{
    static const char *const comments[] = {
        [TABLE_UNTESTED] = "which this run could not test",
        [TABLE_AGREES] = "which agrees with this run",
        [TABLE_MISSES_CLIFF] = "but this run found one",
        [TABLE_MISSES_WINDOW] = "but this run found it at other distances too",
        [TABLE_CLIFF_UNSEEN] = "but this run found none",
    };
    printf("%-*slists %s for this CPU, %s\n", NAME_WIDTH, "CPU table",
           cpu_has_cliff(&survey->cpu) ? "the cliff" : "no cliff",
           comments[table_agreement(survey)]);
}

static void advise_on_cliff(const struct findings *findings)
{
    switch (findings->sweep->role) {
    case ROLE_LIBC:
        puts("- libc's memcpy hits it. Start programs with `smartcopy run -- PROGRAM`, or\n"
             "  call smartcopy_memcpy. `smartcopy run -- smartcopy check` tests that fix.");
        break;
    case ROLE_READ:
        puts("- read() into a buffer from malloc hits it. Start programs with\n"
             "  `smartcopy run -- PROGRAM`, whose io preload keeps long reads out of the window,\n"
             "  or take the buffer from smartcopy_io_alloc.");
        break;
    default:
        fputs("- ", stdout);
        put_terminal(stdout, findings->sweep->routine.name);
        puts(" hits it. Call smartcopy_memcpy in its place.");
    }
}

static void advise(const struct survey *survey)
{
    const struct findings *const raw = survey_find(survey, ROLE_REP_MOVSB);
    for (const struct findings *f = survey->findings; f < survey->findings + survey->count; f++) {
        if (routine_verdict(survey, f) == VERDICT_CLIFF)
            advise_on_cliff(f);
        else if (f->sweep->role == ROLE_READ && (f->window_count || (raw && raw->window_count)))
            puts(
                "- Linux's own copy may still meet the window, as in a short read() or a write().\n"
                "  That depends on the buffer's place, which smartcopy_io_alloc chooses well.");
        else if (f->window_count && f->sweep->role == ROLE_SMARTCOPY)
            puts("- smartcopy itself has a slow window here. Try `smartcopy tune`.");
    }
    const enum agreement agreement = table_agreement(survey);
    if (agreement == TABLE_MISSES_CLIFF)
        puts("- `smartcopy run` goes by the CPU table, so here add --io and --tunable.");
    if (agreement != TABLE_AGREES && agreement != TABLE_UNTESTED)
        puts("- The CPU table may be wrong: please send the output of `smartcopy check --json`\n"
             "  to smartcopy's maintainers. It holds no host or user name.");
}

static void print_verdict(enum verdict verdict)
{
    static const struct {
        enum style style;
        const char *headline, *detail;
    } verdicts[] = {
        [VERDICT_CLEAR] =
            {STYLE_GOOD,
             "Clear:", "in programs started like this one, memcpy and long reads hit no cliff."},
        [VERDICT_NOISY] = {STYLE_WARN, "Too noisy to tell:", "try again when the machine is idle."},
        [VERDICT_CLIFF] = {STYLE_BAD, "Affected:", "programs here can hit a cliff."},
    };
    printf("\n%s%s%s %s\n", style(verdicts[verdict].style), verdicts[verdict].headline,
           style(STYLE_PLAIN), verdicts[verdict].detail);
}

void print_survey(const struct survey *survey)
{
    put_terminal(stdout, host_get()->title);
    fputs("\n\n", stdout);
    heat_map_text(stdout, survey, colour_enabled());
    putchar('\n');
    for (const struct findings *f = survey->findings; f < survey->findings + survey->count; f++) {
        print_routine(f);
        if (f->sweep->role == ROLE_READ)
            print_malloc(survey, f);
    }
    print_agreement(survey);
    print_verdict(survey_verdict(survey));
    advise(survey);
}
