#include "cli/race/histogram.h"

#include "base/size.h"
#include "base/text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SHARE_LENGTH = 63, MAX_QUOTED_LENGTH = 40 };

#define NOT_A_PAIR "is not a VALUE:SHARE pair such as 64:0.25"

/* Keeps any sum of shares finite. */
static const double max_share = 1e30;

/* The lines of pairs, in their order. */
enum part { SIZES, OVERLAPS, ALIGNMENTS, PART_COUNT };

struct parser {
    struct distribution *parts[PART_COUNT];
    enum part next;
    bool versioned;
    size_t line;
    struct histogram_error *error;
};

__attribute__((format(printf, 2, 3))) static bool refuse(struct histogram_error *error,
                                                         const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}

static bool refuse_cell(const struct parser *parser, struct text cell, const char *reason)
{
    char quoted[MAX_QUOTED_LENGTH + 1] = "";
    for (size_t i = 0; i < text_length(cell) && i < MAX_QUOTED_LENGTH; i++)
        quoted[i] = (char)(cell.start[i] >= ' ' && cell.start[i] <= '~' ? cell.start[i] : '?');
    return refuse(parser->error, "line %zu: '%s%s' %s", parser->line, quoted,
                  text_length(cell) > MAX_QUOTED_LENGTH ? "..." : "", reason);
}

static bool take_prefix(struct text *text, const char *prefix)
{
    const size_t length = strlen(prefix);
    if (text_length(*text) < length ||
        !text_is((struct text){text->start, text->start + length}, prefix))
        return false;
    text->start += length;
    return true;
}

/* As text_take, with a choice of separators. */
static struct text take_until(struct text *rest, const char *separators)
{
    const char *end = rest->start;
    while (end < rest->end && !(*end && strchr(separators, *end)))
        end++;
    const struct text head = {rest->start, end};
    rest->start = end < rest->end ? end + 1 : end;
    return text_trim(head);
}

/* Lines end in LF, CRLF or CR. */
static struct text take_line(struct text *rest)
{
    const struct text line = take_until(rest, "\r\n");
    if (rest->start[-1] == '\r')
        take_prefix(rest, "\n");
    return line;
}

/* Spreadsheets choose their own separator, and may quote a cell. */
static struct text take_cell(struct text *line)
{
    const struct text cell = take_until(line, ",;\t");
    if (text_length(cell) >= 2 && *cell.start == '"' && cell.end[-1] == '"')
        return text_trim((struct text){cell.start + 1, cell.end - 1});
    return cell;
}

static bool parse_size(struct text text, size_t *size)
{
    return smartcopy_size_parse(text.start, text_length(text), size);
}

static bool parse_share(struct text text, double *share)
{
    const bool percent = text_length(text) && text.end[-1] == '%';
    text = text_trim((struct text){text.start, text.end - percent});
    const size_t length = text_length(text);
    if (!length || length > MAX_SHARE_LENGTH)
        return false;
    char digits[MAX_SHARE_LENGTH + 1] = "", *end;
    memcpy(digits, text.start, length);
    *share = strtod(digits, &end) / (percent ? 100 : 1);
    return end == digits + length && *share >= 0 && *share <= max_share;
}

/* NULL for a value that belongs on this line. */
static const char *objection(enum part part, size_t value)
{
    if (part == SIZES && value > HISTOGRAM_MAX_SIZE)
        return "has a size over the limit of 1 GiB";
    if (part == OVERLAPS && value > 1)
        return "is on the line of overlaps, whose values are 0 and 1; all sizes go on one line";
    if (part == ALIGNMENTS && (!value || (value & (value - 1)) || value > HISTOGRAM_MAX_ALIGNMENT))
        return "is on the line of alignments, whose values are powers of two up to 4096";
    return NULL;
}

static bool parse_pair(const struct parser *parser, struct text cell)
{
    struct text rest = cell;
    size_t value;
    double share;
    if (!memchr(cell.start, ':', text_length(cell)) || !parse_size(text_take(&rest, ':'), &value))
        return refuse_cell(parser, cell,
                           *cell.start >= '0' && *cell.start <= '9'
                               ? NOT_A_PAIR "; a number may hold no comma"
                               : NOT_A_PAIR "; start a title or a remark with #");
    if (!parse_share(text_trim(rest), &share))
        return refuse_cell(parser, cell, "has a share that is not a number from 0 to 1e30");
    const char *const reason = objection(parser->next, value);
    if (reason)
        return refuse_cell(parser, cell, reason);
    return distribution_add(parser->parts[parser->next], value, share) ||
           refuse(parser->error, "%s", strerror(ENOMEM));
}

static bool parse_version(struct parser *parser, struct text cell, struct text number)
{
    size_t version;
    if (!parse_size(number, &version) || !version)
        return refuse_cell(parser, cell, "does not end in a version number");
    if (version > HISTOGRAM_VERSION)
        return refuse(parser->error,
                      "line %zu: this histogram has version %zu and needs a newer smartcopy: "
                      "this one reads up to version %d",
                      parser->line, version, HISTOGRAM_VERSION);
    parser->versioned = true;
    return true;
}

static bool parse_line(struct parser *parser, struct text line)
{
    size_t pairs = 0;
    while (text_length(line)) {
        const struct text cell = take_cell(&line);
        struct text rest = cell;
        if (!text_length(cell) || text_is(cell, "sep=")) /* Excel's note of its separator */
            continue;
        if (*cell.start == '#')
            break;
        if (parser->next == SIZES && !pairs && take_prefix(&rest, "smartcopy-histogram")) {
            if (!parse_version(parser, cell, rest))
                return false;
            continue;
        }
        if (parser->next == PART_COUNT)
            return refuse_cell(parser, cell, "follows the sizes, overlaps and alignments");
        if (!parse_pair(parser, cell))
            return false;
        pairs++;
    }
    if (!pairs)
        return true;
    struct distribution *const part = parser->parts[parser->next++];
    if (!part->count)
        return refuse(parser->error, "line %zu: every share is 0", parser->line);
    distribution_sort(part);
    return true;
}

/* A file typed by hand may hold the sizes alone. */
static bool finish(const struct parser *parser)
{
    if (parser->next == PART_COUNT)
        return true;
    if (parser->next == SIZES)
        return refuse(parser->error, "no sizes: expected a line such as 8:0.75,64:0.25");
    if (parser->versioned || parser->next == ALIGNMENTS)
        return refuse(parser->error, "line %zu: the file ends before its line of %s", parser->line,
                      parser->next == OVERLAPS ? "overlaps" : "alignments");
    return (distribution_add(parser->parts[OVERLAPS], 0, 1) &&
            distribution_add(parser->parts[ALIGNMENTS], 1, 1)) ||
           refuse(parser->error, "%s", strerror(ENOMEM));
}

bool histogram_parse(struct histogram *histogram, const char *bytes, size_t length,
                     struct histogram_error *error)
{
    *histogram = (struct histogram){0};
    if (length > HISTOGRAM_MAX_FILE_BYTES)
        return refuse(error, "larger than a histogram's limit of 4 MiB");
    struct text rest = {bytes, bytes + length};
    if (take_prefix(&rest, "\xff\xfe") || take_prefix(&rest, "\xfe\xff"))
        return refuse(error, "line 1: the file is in UTF-16; save it as UTF-8");
    take_prefix(&rest, "\xef\xbb\xbf");

    struct parser parser = {
        .parts = {&histogram->sizes, &histogram->overlaps, &histogram->alignments}, .error = error};
    bool good = true;
    while (good && text_length(rest)) {
        parser.line++;
        good = parse_line(&parser, take_line(&rest));
    }
    if (good && finish(&parser))
        return true;
    histogram_free(histogram);
    return false;
}

bool histogram_load(struct histogram *histogram, const char *path, struct histogram_error *error)
{
    *histogram = (struct histogram){0};
    FILE *const file = fopen(path, "re");
    if (!file)
        return refuse(error, "%s", strerror(errno));
    /* One byte more than the limit shows a file to be over it. */
    char *const bytes = malloc(HISTOGRAM_MAX_FILE_BYTES + 1);
    const size_t length = bytes ? fread(bytes, 1, HISTOGRAM_MAX_FILE_BYTES + 1, file) : 0;
    const bool good = bytes && !ferror(file) ? histogram_parse(histogram, bytes, length, error)
                                             : refuse(error, "%s", strerror(errno));
    free(bytes);
    fclose(file);
    return good;
}
