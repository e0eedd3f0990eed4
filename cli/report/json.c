/* A report as JSON. */
#include "cli/report/part.h"
#include "cli/report/report.h"
#include "cli/util/escape.h"

#include <inttypes.h>
#include <math.h>

static bool is_container(const struct report *part)
{
    return part->kind == PART_OBJECT || part->kind == PART_LIST;
}

/* From `part` on, the first member of `container`. Parts without a key are looked through. */
static const struct report *member_from(const struct report *part, const struct report *container)
{
    while (part && !part->key)
        part = part->first_child ? part->first_child : part_after(part, container);
    return part;
}

static const struct report *first_member(const struct report *container)
{
    return member_from(container->first_child, container);
}

static const struct report *next_member(const struct report *member, const struct report *container)
{
    return member_from(part_after(member, container), container);
}

/* Lists of plain values and the rows of tables do, so that long output stays readable. */
static bool keeps_to_one_line(const struct report *container, int depth)
{
    for (const struct report *m = first_member(container); m; m = next_member(m, container))
        if (is_container(m))
            return false;
    return container->kind == PART_LIST || depth > 1;
}

static void put_plain_value(FILE *out, const struct report *part)
{
    if (part->kind == PART_STRING && part->string)
        put_json(out, part->string);
    else if (part->kind == PART_BOOL)
        fputs(part->truth ? "true" : "false", out);
    else if (part->kind == PART_COUNT)
        fprintf(out, "%" PRIu64, part->count);
    else if (part->kind == PART_NUMBER && isfinite(part->number))
        fprintf(out, "%.6g", part->number);
    else
        fputs("null", out);
}

/* NOLINTNEXTLINE(misc-no-recursion): our code sets the depth, and input does not */
static void put_value(FILE *out, const struct report *part, int depth)
{
    if (!is_container(part)) {
        put_plain_value(out, part);
        return;
    }
    const bool is_list = part->kind == PART_LIST, one_line = keeps_to_one_line(part, depth);
    const char *separator = "";
    fputc(is_list ? '[' : '{', out);
    for (const struct report *m = first_member(part); m; m = next_member(m, part)) {
        fputs(separator, out);
        separator = one_line ? ", " : ",";
        if (!one_line)
            fprintf(out, "\n%*s", 2 * (depth + 1), "");
        if (!is_list) {
            put_json(out, m->key);
            fputs(": ", out);
        }
        put_value(out, m, depth + 1);
    }
    if (*separator && !one_line)
        fprintf(out, "\n%*s", 2 * depth, "");
    fputc(is_list ? ']' : '}', out);
}

void report_print_json(const struct report *report, FILE *out)
{
    put_value(out, report, 0);
    fputc('\n', out);
}
