#include "cli/util/units.h"

#include "cli/util/memory.h"

#include <inttypes.h>
#include <stdio.h>

static const char *const size_units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};

static struct label three_digits(double value, const char *unit)
{
    struct label label;
    const int decimals = value < 9.995 ? 2 : value < 99.95 ? 1 : 0;
    snprintf(label.text, sizeof label.text, "%.*f%s%s", decimals, value, *unit ? " " : "", unit);
    return label;
}

struct label size_label(uint64_t bytes)
{
    struct label label;
    size_t unit = 0;
    for (; bytes && bytes % KIB == 0; bytes /= KIB)
        unit++;
    snprintf(label.text, sizeof label.text, "%" PRIu64 " %s", bytes, size_units[unit]);
    return label;
}

struct label rounded_size_label(uint64_t bytes)
{
    double value = (double)bytes;
    size_t unit = 0;
    while (value >= (double)KIB) {
        value /= (double)KIB;
        unit++;
    }
    return unit ? three_digits(value, size_units[unit]) : size_label(bytes);
}

struct label duration_label(double seconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    double value = seconds * 1e9;
    size_t unit = 0;
    for (; value >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
        value /= 1000;
    return three_digits(value, units[unit]);
}

struct label number_label(double value)
{
    return three_digits(value, "");
}
