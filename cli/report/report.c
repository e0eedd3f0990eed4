#include "cli/report/report.h"

#include "cli/report/part.h"
#include "cli/util/memory.h"
#include "cli/util/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static char *copy_of(const char *text)
{
    return text ? xasprintf("%s", text) : NULL;
}

static struct report *add(struct report *parent, enum part_kind kind, const char *key,
                          const char *label)
{
    struct report *const part = xcalloc(1, sizeof *part);
    *part = (struct report){.kind = kind, .key = key, .label = copy_of(label), .parent = parent};
    if (parent) {
        *(parent->last_child ? &parent->last_child->next : &parent->first_child) = part;
        parent->last_child = part;
    }
    return part;
}

PRINTF_LIKE(2, 0)
static struct report *add_words(struct report *part, const char *format, va_list arguments)
{
    part->words = xreallocarray(part->words, part->word_count + 1, sizeof *part->words);
    part->words[part->word_count++] = (struct words){xvasprintf(format, arguments), STYLE_PLAIN};
    return part;
}

/* The body of a function whose last named parameter is `format`. */
#define RETURN_WITH_WORDS(part)                                       \
    va_list arguments;                                                \
    va_start(arguments, format);                                      \
    struct report *const worded = add_words(part, format, arguments); \
    va_end(arguments);                                                \
    return worded

static struct report *without_words(struct report *part)
{
    while (part->word_count)
        free(part->words[--part->word_count].text);
    return part;
}

struct report *report_new(void)
{
    return add(NULL, PART_OBJECT, ITEM, NULL);
}

struct report *report_object(struct report *parent, const char *key)
{
    return add(parent, PART_OBJECT, key, NULL);
}

struct report *report_list(struct report *parent, const char *key)
{
    return add(parent, PART_LIST, key, NULL);
}

struct report *report_table(struct report *parent)
{
    return add(parent, PART_TABLE, NULL, NULL);
}

struct report *report_string(struct report *parent, const char *key, const char *label,
                             const char *value)
{
    struct report *const part = add(parent, PART_STRING, key, label);
    part->string = copy_of(value);
    return label ? report_append(part, "%s", value ? value : "-") : part;
}

struct report *report_strings(struct report *parent, const char *key, const char *label,
                              const char *const *values, size_t count)
{
    struct report *const list = add(parent, PART_LIST, key, label);
    for (size_t i = 0; i < count; i++) {
        report_string(list, key ? ITEM : NULL, NULL, values[i]);
        report_append(list, "%s%s", i ? ", " : "", values[i]);
    }
    return count ? list : report_append(list, "none");
}

struct report *report_bool(struct report *parent, const char *key, const char *label, bool value)
{
    struct report *const part = add(parent, PART_BOOL, key, label);
    part->truth = value;
    return label ? report_append(part, "%s", value ? "yes" : "no") : part;
}

struct report *report_count(struct report *parent, const char *key, const char *label,
                            uint64_t value)
{
    struct report *const part = add(parent, PART_COUNT, key, label);
    part->count = value;
    return label ? report_append(part, "%" PRIu64, value) : part;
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
    struct report *const part = add(parent, PART_NUMBER, key, label);
    part->number = value;
    return label ? report_append(part, "%s", isfinite(value) ? number_label(value).text : "-")
                 : part;
}

struct report *report_null(struct report *parent, const char *key)
{
    return report_string(parent, key, NULL, NULL);
}

struct report *report_text(struct report *parent, const char *label, const char *format, ...)
{
    RETURN_WITH_WORDS(add(parent, PART_STRING, NULL, label));
}

struct report *report_figure(struct report *parent, const char *label, const char *format, ...)
{
    RETURN_WITH_WORDS(add(parent, PART_NUMBER, NULL, label));
}

struct report *report_note(struct report *parent, const char *format, ...)
{
    RETURN_WITH_WORDS(add(parent, PART_NOTE, NULL, NULL));
}

void report_lines(struct report *parent, const char *text)
{
    while (*text) {
        const char *const end = strchrnul(text, '\n');
        report_note(parent, "%.*s", (int)(end - text), text);
        text = *end ? end + 1 : end;
    }
}

void report_gap(struct report *parent)
{
    add(parent, PART_GAP, NULL, NULL);
}

struct report *report_reword(struct report *part, const char *format, ...)
{
    RETURN_WITH_WORDS(without_words(part));
}

struct report *report_append(struct report *part, const char *format, ...)
{
    RETURN_WITH_WORDS(part);
}

struct report *report_style(struct report *part, enum style wanted)
{
    if (part->word_count)
        part->words[part->word_count - 1].style = wanted;
    return part;
}

void report_free(struct report *report)
{
    for (struct report *part = report, *next; part; part = next) {
        if (part->first_child)
            part->last_child->next = part->next;
        next = part->first_child ? part->first_child : part->next;
        if (part->kind == PART_STRING)
            free(part->string);
        free(without_words(part)->words);
        free(part->label);
        free(part);
    }
}

void report_finish(struct report *report, FILE *out, bool as_json)
{
    (as_json ? report_print_json : report_print_text)(report, out);
    report_free(report);
}
