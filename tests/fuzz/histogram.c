#include "cli/race/histogram.h"
#include "tests/fuzz/target.h"

#include <stdlib.h>

static void check_same(const struct distribution *read, const struct distribution *reread,
                       size_t limit)
{
    assert(read->count > 0 && read->count == reread->count && read->largest <= limit);
    for (size_t i = 0; i < read->count; i++) {
        assert(read->bins[i].value == reread->bins[i].value);
        assert(read->bins[i].weight > 0 && read->bins[i].weight == reread->bins[i].weight);
    }
    uint64_t seed = read->count;
    assert(distribution_draw(read, &seed) <= read->largest);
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
    struct histogram_error error;
    if (histogram_parse(&reread, text, length, &error)) {
        check_same(&read->sizes, &reread.sizes, HISTOGRAM_MAX_SIZE);
        check_same(&read->overlaps, &reread.overlaps, 1);
        check_same(&read->alignments, &reread.alignments, HISTOGRAM_MAX_ALIGNMENT);
    } else {
        assert(length > HISTOGRAM_MAX_FILE_BYTES);
    }
    histogram_free(&reread);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct histogram histogram;
    struct histogram_error error = {""};
    if (histogram_parse(&histogram, (const char *)data, size, &error)) {
        check_round_trip(&histogram);
        histogram_free(&histogram);
        return 0;
    }
    assert(error.message[0]);
    for (const char *c = error.message; *c; c++)
        assert(*c >= ' ' && *c <= '~');
    return 0;
}
