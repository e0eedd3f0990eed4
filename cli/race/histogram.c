#include "cli/race/histogram.h"

#include "base/size.h"
#include "cli/util/memory.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define HEADING "smartcopy-histogram"

void distribution_add(struct distribution *distribution, size_t value, double weight)
{
    const size_t count = distribution->count;
    if (weight <= 0)
        return;
    if (!(count & (count + 1))) /* full, at 0, 1, 3, 7 and so on */
        distribution->bins = xreallocarray(distribution->bins, 2 * count + 1, sizeof(struct bin));
    const double before = count ? distribution->bins[count - 1].cumulative : 0;
    distribution->bins[distribution->count++] = (struct bin){value, weight, before + weight};
}

size_t distribution_draw(const struct distribution *distribution, unsigned short seed[3])
{
    const struct bin *const bins = distribution->bins;
    size_t low = 0, high = distribution->count - 1;
    const double target = erand48(seed) * bins[high].cumulative;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (bins[middle].cumulative > target)
            high = middle;
        else
            low = middle + 1;
    }
    return bins[low].value;
}

/* A model. A share of about n / (n + MEDIAN) of the copies is n bytes or fewer, which gives the
 * short body and the long tail that programs have, and whole words are favoured. */
struct histogram typical_histogram(void)
{
    enum { MEDIAN = 24, LARGEST = 64 << 10, WORD = 8, WORD_WEIGHT = 4 };
    struct histogram histogram = {0};
    distribution_add(&histogram.alignments, 1, 1);
    distribution_add(&histogram.alignments, WORD, 1);
    for (size_t size = 0; size <= LARGEST; size++) {
        const double shifted = (double)(size + MEDIAN);
        const double weight = size && size % WORD == 0 ? WORD_WEIGHT : 1;
        distribution_add(&histogram.sizes, size, weight / (shifted * shifted));
    }
    return histogram;
}

/* The lines of pairs, in their order. */
enum part { SIZES, OVERLAPS, ALIGNMENTS, PART_COUNT };

/* Spreadsheets choose their own separator, and may quote a cell. NULL after the line's last. */
static char *take_cell(char **line)
{
    for (char *cell; (cell = strsep(line, ",;\t"));) {
        cell += strspn(cell, " \"");
        for (char *end = strchr(cell, '\0'); end > cell && strchr(" \"", end[-1]);)
            *--end = '\0';
        if (*cell && strcasecmp(cell, "sep=") != 0) /* Excel's note of its separator */
            return *cell == '#' ? NULL : cell;
    }
    return NULL;
}

/* These two return NULL, or what is wrong with the cell. */
static const char *parse_version(const char *number)
{
    size_t version;
    if (!smartcopy_size_parse(number, strlen(number), &version) || !version)
        return "does not end in a version number";
    return version > HISTOGRAM_VERSION ? "needs a newer smartcopy" : NULL;
}

static const char *parse_pair(const char *cell, enum part part, struct distribution *into)
{
    const char *const colon = strchr(cell, ':');
    size_t value;
    if (!colon || !smartcopy_size_parse(cell, (size_t)(colon - cell), &value))
        return "is not a VALUE:SHARE pair such as 64:0.25; a number may hold no comma, and a "
               "remark starts with #";
    char *end;
    const double share = strtod(colon + 1, &end);
    const char *const unit = end + strspn(end, " ");
    if (end == colon + 1 || (*unit && strcmp(unit, "%") != 0) || !(share >= 0 && share <= 1e30))
        return "has a share that is not a number from 0 to 1e30";
    if (part == SIZES && value > HISTOGRAM_MAX_SIZE)
        return "has a size over the limit of 1 GiB";
    if (part == OVERLAPS && value > 1)
        return "is on the line of overlaps, whose values are 0 and 1; all sizes go on one line";
    if (part == ALIGNMENTS && (!value || (value & (value - 1)) || value > HISTOGRAM_MAX_ALIGNMENT))
        return "is on the line of alignments, whose values are powers of two up to 4096";
    distribution_add(into, value, *unit ? share / 100 : share);
    return NULL;
}

/* Lines end in LF, CRLF or CR. */
static char *take_line(char **text)
{
    char *const line = *text, *const end = line + strcspn(line, "\r\n");
    *text = end + (strncmp(end, "\r\n", 2) == 0 ? 2 : *end != '\0');
    *end = '\0';
    return line;
}

char *histogram_parse(struct histogram *histogram, char *text)
{
    *histogram = (struct histogram){0};
    struct distribution *const parts[] = {&histogram->sizes, &histogram->overlaps,
                                          &histogram->alignments};
    enum part part = SIZES;
    bool versioned = false;
    size_t number = 0;
    for (text += strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0; *text;) {
        number++;
        size_t pairs = 0;
        for (char *line = take_line(&text), *cell; (cell = take_cell(&line));) {
            const bool is_heading =
                part == SIZES && !pairs && strncasecmp(cell, HEADING, strlen(HEADING)) == 0;
            const char *const fault = is_heading ? parse_version(cell + strlen(HEADING))
                                      : part < PART_COUNT
                                          ? parse_pair(cell, part, parts[part])
                                          : "follows the sizes, overlaps and alignments";
            if (fault)
                return xasprintf("line %zu: '%.40s' %s", number, cell, fault);
            versioned |= is_heading;
            pairs += !is_heading;
        }
        if (pairs && !parts[part++]->count)
            return xasprintf("line %zu: every share is 0", number);
    }
    if (part == SIZES)
        return xasprintf("no sizes: expected a line such as 8:0.75,64:0.25");
    if (part == OVERLAPS && !versioned) { /* a file that was typed may hold the sizes alone */
        distribution_add(&histogram->overlaps, 0, 1);
        distribution_add(&histogram->alignments, 1, 1);
    } else if (part != PART_COUNT) {
        return xasprintf("line %zu: the file ends before its line of %s", number,
                         part == OVERLAPS ? "overlaps" : "alignments");
    }
    return NULL;
}

struct histogram histogram_load(const char *path)
{
    /* One byte more than the limit shows a file to be over it. */
    char *const text = xcalloc(HISTOGRAM_MAX_FILE_BYTES + 1, 1);
    FILE *const file = fopen(path, "re");
    const size_t length = file ? fread(text, 1, HISTOGRAM_MAX_FILE_BYTES + 1, file) : 0;
    if (!file || ferror(file))
        fatal_errno("%s", path);
    fclose(file);
    if (length > HISTOGRAM_MAX_FILE_BYTES)
        fatal("%s: larger than a histogram's limit of 4 MiB", path);
    if (strlen(text) < length)
        fatal("%s: holds a NUL byte, as UTF-16 does; save it as UTF-8", path);
    struct histogram histogram;
    const char *const error = histogram_parse(&histogram, text);
    if (error)
        fatal("%s: %s", path, error);
    free(text);
    return histogram;
}

static void write_line(const char *comment, const struct distribution *distribution, FILE *out)
{
    fprintf(out, "# %s\n", comment);
    for (size_t i = 0; i < distribution->count; i++)
        fprintf(out, "%s%zu:%.17g", i ? "," : "", distribution->bins[i].value,
                distribution->bins[i].weight);
    fputc('\n', out);
}

void histogram_write(const struct histogram *histogram, FILE *out)
{
    fprintf(out, HEADING " %d\n", HISTOGRAM_VERSION);
    write_line("size in bytes:share", &histogram->sizes, out);
    write_line("overlap (1) or none (0):share", &histogram->overlaps, out);
    write_line("alignment:share", &histogram->alignments, out);
}

void histogram_free(struct histogram *histogram)
{
    free(histogram->sizes.bins);
    free(histogram->overlaps.bins);
    free(histogram->alignments.bins);
    *histogram = (struct histogram){0};
}
