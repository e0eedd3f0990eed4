#include "cli/race/histogram.h"
#include "tests/fuzz/target.h"

static void check_same(const struct distribution *read, const struct distribution *reread,
                       size_t limit)
{
    assert(read->count > 0 && read->count == reread->count);
    for (size_t i = 0; i < read->count; i++) {
        assert(read->bins[i].value <= limit && read->bins[i].value == reread->bins[i].value);
        assert(read->bins[i].weight > 0 && read->bins[i].weight == reread->bins[i].weight);
    }
    assert(distribution_draw(read, (unsigned short[3]){0}) <= limit);
}

static void check_round_trip(const struct histogram *read)
{
    char *text;
    size_t length;
    FILE *const out = open_memstream(&text, &length);
    assert(out);
    histogram_write(read, out);
    fclose(out);

    struct histogram reread;
    const char *const error = histogram_parse(&reread, text);
    assert(!error);
    check_same(&read->sizes, &reread.sizes, HISTOGRAM_MAX_SIZE);
    check_same(&read->overlaps, &reread.overlaps, 1);
    check_same(&read->alignments, &reread.alignments, HISTOGRAM_MAX_ALIGNMENT);
    histogram_free(&reread);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct histogram histogram;
    char *const text = strndup((const char *)data, size);
    char *const error = histogram_parse(&histogram, text);
    if (!error)
        check_round_trip(&histogram);
    histogram_free(&histogram);
    free(error);
    free(text);
    return 0;
}
