/* A report as text. */
#include "cli/report/part.h"
#include "cli/report/report.h"
#include "cli/util/escape.h"
#include "cli/util/memory.h"

#include <stdlib.h>

enum { GUTTER = 2 };

/* Spaces and an empty line are owed until something follows them, so that none trails. */
struct page {
    FILE *out;
    int spaces_owed;
    bool gap_owed;
};

struct column {
    const char *heading;
    int width;
    bool keeps_right;
};

static int wider(int a, int b)
{
    return a > b ? a : b;
}

static void put(struct page *page, const char *text, enum style wanted)
{
    if (!*text)
        return;
    const bool styled = wanted != STYLE_PLAIN && page->out == stdout;
    fprintf(page->out, "%s%*s%s", page->gap_owed ? "\n" : "", page->spaces_owed, "",
            styled ? style(wanted) : "");
    put_terminal(page->out, text);
    fputs(styled ? style(STYLE_PLAIN) : "", page->out);
    *page = (struct page){.out = page->out};
}

static void end_line(struct page *page)
{
    fputc('\n', page->out);
    page->spaces_owed = 0;
}

static int width_of(const struct words *words, size_t count)
{
    int width = 0;
    for (size_t i = 0; i < count; i++)
        width += terminal_width(words[i].text);
    return width;
}

static void put_cell(struct page *page, struct column column, const struct words *words,
                     size_t count)
{
    const int spare = column.width - width_of(words, count);
    page->spaces_owed += column.keeps_right ? spare : 0;
    for (size_t i = 0; i < count; i++)
        put(page, words[i].text, words[i].style);
    page->spaces_owed += GUTTER + (column.keeps_right ? 0 : spare);
}

static void put_heading(struct page *page, struct column column)
{
    put_cell(page, column, &(struct words){(char *)column.heading, STYLE_BOLD}, 1);
}

/* A note, a gap, or what follows a field's label. */
static void put_line(struct page *page, const struct report *part)
{
    if (part->kind == PART_GAP) {
        page->gap_owed = true;
        return;
    }
    put_cell(page, (struct column){0}, part->words, part->word_count);
    end_line(page);
}

static bool is_line(const struct report *part)
{
    return part->kind == PART_NOTE || part->kind == PART_GAP;
}

/* The next part of a walk under `root`. A table is left to put_table. */
static const struct report *step(const struct report *part, const struct report *root)
{
    return part->first_child && part->kind != PART_TABLE ? part->first_child
                                                         : part_after(part, root);
}

static const struct report *cell_after(const struct report *part, const struct report *row)
{
    do
        part = step(part, row);
    while (part && !part->label);
    return part;
}

/* From `part` on, the first row or line of a table. Groups are looked into. */
static const struct report *row_from(const struct report *part)
{
    while (part && part->last_child &&
           (part->kind == PART_TABLE || part->last_child->kind == PART_TABLE))
        part = part->first_child;
    return part;
}

static const struct report *row_after(const struct report *row, const struct report *table)
{
    return row_from(part_after(row, table));
}

/* The caller frees the columns. */
static struct column *measure_columns(const struct report *table, size_t *count)
{
    struct column *columns = NULL;
    for (const struct report *row = row_from(table->first_child); row;
         row = row_after(row, table)) {
        size_t i = 0;
        for (const struct report *cell = row; (cell = cell_after(cell, row)); i++) {
            if (i == *count) {
                columns = xreallocarray(columns, ++*count, sizeof *columns);
                columns[i] = (struct column){cell->label, terminal_width(cell->label),
                                             cell->kind == PART_COUNT || cell->kind == PART_NUMBER};
            }
            columns[i].width = wider(columns[i].width, width_of(cell->words, cell->word_count));
        }
    }
    return columns;
}

static void put_headings(struct page *page, const struct column *columns, size_t count)
{
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        put_heading(page, columns[i]);
        any |= *columns[i].heading != '\0';
    }
    if (any)
        end_line(page);
    page->spaces_owed = 0;
}

static void put_table(struct page *page, const struct report *table)
{
    size_t count = 0;
    struct column *const columns = measure_columns(table, &count);
    put_headings(page, columns, count);
    for (const struct report *row = row_from(table->first_child); row && count;
         row = row_after(row, table)) {
        size_t i = 0;
        for (const struct report *cell = row; (cell = cell_after(cell, row)) && i < count; i++)
            put_cell(page, columns[i], cell->words, cell->word_count);
        if (i)
            end_line(page);
        else if (is_line(row))
            put_line(page, row);
    }
    free(columns);
}

void report_print_text(const struct report *report, FILE *out)
{
    struct page page = {.out = out};
    int label_width = 0;
    for (const struct report *part = report; part; part = step(part, report))
        if (part->label)
            label_width = wider(label_width, terminal_width(part->label));

    for (const struct report *part = report; part; part = step(part, report)) {
        if (part->label)
            put_heading(&page, (struct column){.heading = part->label, .width = label_width});
        if (part->label || is_line(part))
            put_line(&page, part);
        else if (part->kind == PART_TABLE)
            put_table(&page, part);
    }
}
