#include "cli/perf-stat/counters.h"
#include "tests/fuzz/target.h"

#include <math.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *output = strndup((const char *)data, size);
    assert(output);
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
        const struct reading reading = reading_parse(output, counter);
        assert(isfinite(reading.total));
        assert((reading.state == READING_COUNTED) == (reading.total > 0));
        assert(reading.state == READING_NOT_COUNTED || strcasestr(output, counter_events[counter]));
    }
    free(output);
    return 0;
}
