#include "base/size.h"

#include "base/text.h"

#include <stdint.h>

/* 16 for what is no digit. */
static size_t digit_value(char c)
{
    const int lower = to_lower(c);
    if (lower >= '0' && lower <= '9')
        return (size_t)(lower - '0');
    return lower >= 'a' && lower <= 'f' ? (size_t)(lower - 'a') + 10 : 16;
}

/* 0 for what is no unit. */
static uint64_t unit_value(struct text unit)
{
    if (unit.start == unit.end || text_is(unit, "b"))
        return 1;
    const struct text tail = {unit.start + 1, unit.end};
    if (!text_is(tail, "") && !text_is(tail, "b") && !text_is(tail, "ib"))
        return 0;
    uint64_t value = 1;
    for (const char *prefix = "kmgt"; *prefix; prefix++) {
        value *= 1024;
        if (to_lower(*unit.start) == *prefix)
            return value;
    }
    return 0;
}

bool smartcopy_size_parse(const char *text, size_t length, size_t *size)
{
    struct text rest = text_trim((struct text){text, text + length});
    size_t base = 10, value = 0;
    if (text_length(rest) > 2 && text_is((struct text){rest.start, rest.start + 2}, "0x")) {
        base = 16;
        rest.start += 2;
    }
    const char *const digits = rest.start;
    for (; rest.start < rest.end && digit_value(*rest.start) < base; rest.start++)
        if (__builtin_mul_overflow(value, base, &value) ||
            __builtin_add_overflow(value, digit_value(*rest.start), &value))
            return false;
    const uint64_t unit = unit_value(text_trim(rest));
    if (rest.start == digits || !unit || __builtin_mul_overflow(value, unit, &value))
        return false;
    *size = value;
    return true;
}
