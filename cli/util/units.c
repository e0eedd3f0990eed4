#include "cli/util/units.h"

#include <inttypes.h>
#include <stdio.h>

static const char *const size_units[] = {" B",   " KiB", " MiB", " GiB",
                                         " TiB", " PiB", " EiB", NULL};

/* In the first of the units, each `base` times the last, that needs no more than three digits. */
static struct label three_digits(double value, double base, const char *const *units)
{
    for (; value >= base - 0.5 && units[1]; units++)
        value /= base;
    const int decimals = value < 9.995 ? 2 : value < 99.95 ? 1 : 0;
    struct label label;
    if (value > 0 && value < 0.01) /* which must not read as 0 */
        snprintf(label.text, sizeof label.text, "%.1g%s", value, *units);
    else
        snprintf(label.text, sizeof label.text, "%.*f%s", decimals, value, *units);
    return label;
}

struct label size_label(uint64_t bytes)
{
    struct label label;
    size_t unit = 0;
    for (; bytes && bytes % KIB == 0; bytes /= KIB)
        unit++;
    snprintf(label.text, sizeof label.text, "%" PRIu64 "%s", bytes, size_units[unit]);
    return label;
}

struct label rounded_size_label(uint64_t bytes)
{
    return bytes < KIB ? size_label(bytes) : three_digits((double)bytes, (double)KIB, size_units);
}

struct label duration_label(double seconds)
{
    return three_digits(seconds * 1e9, 1000, (const char *[]){" ns", " us", " ms", " s", NULL});
}

struct label count_label(double count)
{
    return three_digits(count, 1000, (const char *[]){"", " k", " M", " G", NULL});
}

struct label number_label(double value)
{
    return three_digits(value, 1000, (const char *[]){"", NULL});
}
