/* Each part joins, as it is added, the members of its JSON container and the list of what the text
 * shows. So neither printer has a tree to search. */
#include "cli/report/report.h"

#include "cli/util/escape.h"
#include "cli/util/memory.h"
#include "cli/util/units.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MAX_COLUMNS = 16, GUTTER = 2 };

enum kind { OBJECT, LIST, TABLE, NOTE, GAP, STRING, LITERAL, NUMBER };

struct words {
    const char *text;
    enum style style;
    struct words *next;
};

struct column {
    const char *heading;
    int width;
    bool keeps_right;
};

struct report {
    enum kind kind;
    const char *key, *label;
    const char *value; /* for the JSON; NULL is null */
    struct words *words, *last_words;

    struct report *root, *container; /* the second takes the keyed parts that are added here */
    struct report *members, **members_end, *next_member;
    struct report *next_shown, *last_shown; /* the root heads those that are still to be printed */

    struct column *columns; /* of the table around it; a NULL heading ends them */
    struct report *row;
    size_t column; /* of a cell; in a row, the next one's */
};

static void show(struct report *part)
{
    part->root->last_shown->next_shown = part;
    part->root->last_shown = part;
}

static struct report *add(struct report *parent, enum kind kind, const char *key, const char *label,
                          const char *value)
{
    struct report *const part = lasting(sizeof *part);
    *part = (struct report){kind, key, label ? formatted("%s", label) : NULL, value,
                            .root = parent->root};
    part->members_end = &part->members;
    part->container = key ? part : parent->container;
    part->columns = parent->columns;
    part->row = parent->kind == TABLE ? part : parent->row;
    if (key) {
        *parent->container->members_end = part;
        parent->container->members_end = &part->next_member;
    }
    if (label || kind == NOTE || kind == GAP || (kind == TABLE && !part->columns))
        show(part);
    if (label && part->row)
        part->column = part->row->column++;
    assert(part->column < MAX_COLUMNS);
    return part;
}

PRINTF_LIKE(2, 0)
static struct report *add_words(struct report *part, const char *format, va_list arguments)
{
    struct words *const words = lasting(sizeof *words);
    words->text = vformatted(format, arguments);
    *(part->words ? &part->last_words->next : &part->words) = words;
    part->last_words = words;
    return part;
}

/* The body of a function whose last named parameter is `format`. */
#define RETURN_WITH_WORDS(part)                                       \
    va_list arguments;                                                \
    va_start(arguments, format);                                      \
    struct report *const worded = add_words(part, format, arguments); \
    va_end(arguments);                                                \
    return worded

struct report *report_new(void)
{
    struct report *const root = lasting(sizeof *root);
    root->root = root->container = root->last_shown = root;
    root->members_end = &root->members;
    return root;
}

struct report *report_object(struct report *parent, const char *key)
{
    return add(parent, OBJECT, key, NULL, NULL);
}

struct report *report_list(struct report *parent, const char *key)
{
    return add(parent, LIST, key, NULL, NULL);
}

struct report *report_table(struct report *parent)
{
    struct report *const table = add(parent, TABLE, NULL, NULL, NULL);
    if (!table->columns)
        table->columns = lasting((MAX_COLUMNS + 1) * sizeof *table->columns);
    return table;
}

struct report *report_string(struct report *parent, const char *key, const char *label,
                             const char *value)
{
    return report_append(add(parent, STRING, key, label, value ? formatted("%s", value) : NULL),
                         "%s", value ? value : "-");
}

struct report *report_strings(struct report *parent, const char *key, const char *label,
                              const char *const *values, size_t count)
{
    struct report *const list = add(parent, LIST, key, label, NULL);
    for (size_t i = 0; i < count; i++) {
        report_string(list, key ? ITEM : NULL, NULL, values[i]);
        report_append(list, "%s%s", i ? ", " : "", values[i]);
    }
    return count ? list : report_append(list, "none");
}

struct report *report_bool(struct report *parent, const char *key, const char *label, bool value)
{
    return report_append(add(parent, LITERAL, key, label, value ? "true" : "false"), "%s",
                         value ? "yes" : "no");
}

struct report *report_count(struct report *parent, const char *key, const char *label,
                            uint64_t value)
{
    struct report *const part = add(parent, NUMBER, key, label, formatted("%" PRIu64, value));
    return report_append(part, "%s", part->value);
}

struct report *report_bytes(struct report *parent, const char *key, const char *label,
                            uint64_t value)
{
    return report_reword(report_count(parent, key, label, value), "%s",
                         rounded_size_label(value).text);
}

struct report *report_number(struct report *parent, const char *key, const char *label,
                             double value)
{
    struct report *const part =
        add(parent, NUMBER, key, label, isfinite(value) ? formatted("%.6g", value) : NULL);
    return report_append(part, "%s", part->value ? number_label(value).text : "-");
}

void report_tenths(struct report *parent, const char *key, const float *values, size_t count)
{
    char *const list = lasting(count * sizeof "-1.23456e+38, " + sizeof "[]");
    char *end = stpcpy(list, "[");
    for (size_t i = 0; i < count; i++)
        end += sprintf(end, "%s%.6g", i ? ", " : "", round(values[i] * 10.0) / 10);
    *end = ']';
    add(parent, LITERAL, key, NULL, list);
}

struct report *report_null(struct report *parent, const char *key)
{
    return report_string(parent, key, NULL, NULL);
}

struct report *report_text(struct report *parent, const char *label, const char *format, ...)
{
    RETURN_WITH_WORDS(add(parent, STRING, NULL, label, NULL));
}

struct report *report_figure(struct report *parent, const char *label, const char *format, ...)
{
    RETURN_WITH_WORDS(add(parent, NUMBER, NULL, label, NULL));
}

struct report *report_note(struct report *parent, const char *format, ...)
{
    RETURN_WITH_WORDS(add(parent, NOTE, NULL, NULL, NULL));
}

void report_lines(struct report *parent, const char *text)
{
    for (char *rest = formatted("%s", text); rest;)
        report_note(parent, "%s", strsep(&rest, "\n"));
}

void report_gap(struct report *parent)
{
    add(parent, GAP, NULL, NULL, NULL);
}

struct report *report_reword(struct report *part, const char *format, ...)
{
    part->words = NULL;
    RETURN_WITH_WORDS(part);
}

struct report *report_append(struct report *part, const char *format, ...)
{
    RETURN_WITH_WORDS(part);
}

struct report *report_style(struct report *part, enum style wanted)
{
    part->last_words->style = wanted;
    return part;
}

/* Lists of plain values and the rows of tables keep to one line. */
/* NOLINTNEXTLINE(misc-no-recursion): our code sets the depth, and input does not */
static void put_value(FILE *out, const struct report *part, int depth)
{
    if (part->kind == STRING && part->value) {
        put_json(out, part->value);
        return;
    }
    if (part->kind > LIST) {
        fputs(part->value ? part->value : "null", out);
        return;
    }
    bool one_line = part->kind == LIST || depth > 1 || !part->members;
    for (const struct report *member = part->members; member; member = member->next_member)
        one_line &= member->kind > LIST;
    fputc(part->kind == LIST ? '[' : '{', out);
    for (const struct report *member = part->members; member; member = member->next_member) {
        fputs(member == part->members ? "" : one_line ? ", " : ",", out);
        if (!one_line)
            fprintf(out, "\n%*s", 2 * (depth + 1), "");
        if (part->kind == OBJECT) {
            put_json(out, member->key);
            fputs(": ", out);
        }
        put_value(out, member, depth + 1);
    }
    if (!one_line)
        fprintf(out, "\n%*s", 2 * depth, "");
    fputc(part->kind == LIST ? ']' : '}', out);
}

/* Spaces and line ends are owed until something follows them, so that none trails. */
struct page {
    FILE *out;
    const char *margin;
    int spaces_owed, ends_owed;
    bool has_text;
};

static void start_line(struct page *page, int ends)
{
    page->spaces_owed = *page->margin ? 1 : 0;
    page->ends_owed = ends > page->ends_owed ? ends : page->ends_owed;
}

static void put(struct page *page, const struct words *words)
{
    for (; page->ends_owed; page->ends_owed--, page->has_text = true)
        fprintf(page->out, "%s%s", page->has_text ? "\n" : "", page->margin);
    const bool styled = words->style != STYLE_PLAIN && page->out == stdout;
    fprintf(page->out, "%*s%s", page->spaces_owed, "", styled ? style(words->style) : "");
    put_terminal(page->out, words->text);
    fputs(styled ? style(STYLE_PLAIN) : "", page->out);
    page->spaces_owed = 0;
}

static int width_of(const struct words *words)
{
    int width = 0;
    for (; words; words = words->next)
        width += terminal_width(words->text);
    return width;
}

static void put_cell(struct page *page, struct column column, const struct words *words)
{
    const int spare = column.width - width_of(words);
    page->spaces_owed += column.keeps_right ? spare : 0;
    for (; words; words = words->next)
        if (*words->text)
            put(page, words);
    page->spaces_owed += GUTTER + (column.keeps_right ? 0 : spare);
}

static void put_heading(struct page *page, struct column column)
{
    put_cell(page, column, &(struct words){column.heading, .style = STYLE_BOLD});
}

/* A cell widens its column, and a field the labels of all fields. */
static void measure(const struct report *part, struct column *labels)
{
    struct column *const column = part->row ? &part->columns[part->column] : labels;
    if (!column->heading)
        *column = (struct column){part->label, terminal_width(part->label),
                                  part->row && part->kind == NUMBER};
    const int width = part->row ? width_of(part->words) : terminal_width(part->label);
    column->width = width > column->width ? width : column->width;
}

void report_flush(struct report *report, FILE *out, const char *margin)
{
    struct page page = {out, .margin = margin};
    struct column labels = {0};
    for (const struct report *part = report->next_shown; part; part = part->next_shown)
        if (part->label)
            measure(part, &labels);
    for (const struct report *part = report->next_shown; part; part = part->next_shown) {
        if (!part->column)
            start_line(&page, part->kind == GAP ? 2 : 1);
        for (size_t i = 0; part->kind == TABLE && part->columns[i].heading; i++)
            put_heading(&page, part->columns[i]);
        if (part->label && !part->row)
            put_heading(&page, (struct column){part->label, .width = labels.width});
        put_cell(&page, part->label && part->row ? part->columns[part->column] : (struct column){0},
                 part->words);
    }
    fputs(page.has_text ? "\n" : "", out);
    report->next_shown = NULL;
    report->last_shown = report;
}

void report_finish(struct report *report, FILE *out, bool as_json)
{
    if (as_json) {
        put_value(out, report, 0);
        fputc('\n', out);
    } else {
        report_flush(report, out, "");
    }
}
