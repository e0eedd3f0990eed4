/* Sizes as people type them, against a second reading by strtoull. */
#include "base/size.h"
#include "tests/fuzz/target.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>

static void check_against_libc(const char *text, size_t size)
{
    char *unit;
    errno = 0;
    const unsigned long long number = strtoull(text, &unit, strpbrk(text, "xX") ? 16 : 10);
    assert(errno == 0 && unit > text);
    while (isspace((unsigned char)*unit))
        unit++;
    static const char prefixes[] = "bkmgt";
    const char *const prefix = strchr(prefixes, *unit ? tolower((unsigned char)*unit) : 'b');
    assert(prefix);
    const ptrdiff_t shift = 10 * (prefix - prefixes);
    assert(number <= SIZE_MAX >> shift && size == number << shift);
}

static void check_round_trip(const char *text, size_t size)
{
    size_t reread = ~size;
    const bool accepted = smartcopy_size_parse(text, strlen(text), &reread);
    assert(accepted && reread == size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { UNTOUCHED = 12345 };
    size_t value = UNTOUCHED;
    if (!smartcopy_size_parse((const char *)data, size, &value)) {
        assert(value == UNTOUCHED);
        return 0;
    }
    char *const text = strndup((const char *)data, size);
    assert(text && strlen(text) == size);
    check_against_libc(text, value);
    free(text);

    char printed[32];
    snprintf(printed, sizeof printed, "%zu", value);
    check_round_trip(printed, value);
    snprintf(printed, sizeof printed, "0x%zX", value);
    check_round_trip(printed, value);
    return 0;
}
