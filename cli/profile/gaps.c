#include "cli/profile/gaps.h"

#include "cli/fixes/fix.h"
#include "cli/util/memory.h"
#include "cli/util/units.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_NAMED_CHILDREN = 8 };

char *gap_in_program(const struct program *program)
{
    const char *reason = program_ignores_preloads(program);
    if (!reason && program->image.has_dropin)
        reason = "links smartcopy's drop-in, whose copies avoid the cliff but are not counted";
    if (!reason)
        reason = fix_bypassed_by(FIX_MEMCPY, &program->image);
    return reason ? xasprintf("%s %s", program->path, reason) : NULL;
}

/* Takes over `item`, which may be NULL. */
static void append(char **list, const char *separator, char *item)
{
    if (!item)
        return;
    char *const longer = xasprintf("%s%s%s", *list ? *list : "", *list ? separator : "", item);
    free(*list);
    free(item);
    *list = longer;
}

static void add_gap(struct findings *findings, char *gap)
{
    append(&findings->gaps, "; ", gap);
}

static char *gap_in_children(const struct findings *findings)
{
    const size_t count = findings->unseen_count;
    if (!count)
        return NULL;
    char *names = NULL;
    for (size_t i = 0; i < smaller(count, MAX_NAMED_CHILDREN); i++)
        append(&names, ", ", xasprintf("'%s'", findings->unseen_programs[i]));
    if (count > MAX_NAMED_CHILDREN)
        append(&names, " ", xasprintf("and %zu more", count - MAX_NAMED_CHILDREN));
    char *const gap =
        xasprintf("the profiler never reached the %s %s", count == 1 ? "child" : "children", names);
    free(names);
    return gap;
}

/* Loading the profiler is not enough for a program that copies or reads by itself. */
static char *gap_in_programs_seen(const struct findings *findings)
{
    char *gap = NULL;
    for (size_t i = 0; i < findings->program_count && !gap; i++) {
        struct program program;
        if (program_inspect(&program, findings->programs[i]->path))
            gap = gap_in_program(&program);
        free(program.path);
    }
    return gap;
}

bool gaps_add_unseen(struct findings *findings, const char *known)
{
    const char *const program = findings->argv[0];
    if (known)
        add_gap(findings, xasprintf("%s", known));
    else if (!findings->program_count)
        add_gap(findings, xasprintf("the profiler never reached %s", program));
    else
        add_gap(findings, gap_in_programs_seen(findings));
    add_gap(findings, gap_in_children(findings));
    if (findings->outcome.others_live_on && !findings->outcome.timed)
        add_gap(findings,
                xasprintf("%s left processes running: use --duration to follow them", program));
    const uint64_t unseen = findings->unseen_bytes, moved = findings->outcome.io_bytes;
    if (!findings->gaps && is_notable(unseen, moved)) /* another gap would explain it better */
        add_gap(findings,
                xasprintf("the profiler missed %s of the %s that Linux read and wrote",
                          rounded_size_label(unseen).text, rounded_size_label(moved).text));
    return findings->gaps != NULL;
}

bool gaps_add_hidden_copies(struct findings *findings)
{
    if (findings->bypass)
        add_gap(findings, xasprintf("the copies that %s makes are not counted", findings->bypass));
    return findings->bypass != NULL;
}

bool gaps_add_unjudged(struct findings *findings, enum kind kind)
{
    const uint64_t bytes = findings->counts->unjudged_bytes[kind];
    if (!is_notable(bytes, 0))
        return false;
    add_gap(findings,
            xasprintf("%s of %s went through sockets, pipes or devices, which cannot be judged",
                      rounded_size_label(bytes).text, kind_plurals[kind]));
    return true;
}
