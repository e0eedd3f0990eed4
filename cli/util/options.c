#include "cli/util/options.h"

#include "base/size.h"
#include "base/text.h"
#include "cli/util/memory.h"
#include "cli/util/output.h"
#include "cli/util/units.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SECONDS = 365 * 24 * 3600 };

int option_next(int argc, char **argv, const struct option *options, const char *help)
{
    const char *word = argv[optind];
    const int option = getopt_long(argc, argv, "+:h", options, NULL);
    if (option == 'h') {
        fputs(help, stdout);
        exit(EXIT_SUCCESS);
    }
    if (option == ':')
        fatal("%s needs a value; see 'smartcopy %s --help'", word, argv[0]);
    if (option == '?' && optopt && word[1] == '-')
        fatal("%.*s takes no value", (int)strcspn(word, "="), word);
    if (option == '?')
        fatal("unknown or ambiguous option '%s'; see 'smartcopy %s --help'", word, argv[0]);
    return option;
}

void option_refuse_operands(int argc, char **argv)
{
    if (optind < argc)
        fatal("unexpected argument '%s'; see 'smartcopy %s --help'", argv[optind], argv[0]);
}

size_t option_size(const char *name, const char *text, size_t min, size_t max)
{
    size_t size;
    if (!smartcopy_size_parse(text, strlen(text), &size))
        fatal("%s: '%s' is not a size such as 4096, 4K or 0x1000", name, text);
    if (size < min || size > max)
        fatal("%s: '%s' is not between %s and %s", name, text, size_label(min).text,
              size_label(max).text);
    return size;
}

/* The number that `text` starts with, or NAN; *unit is the rest. */
static double number_and_unit(const char *text, struct text *unit)
{
    char *end;
    const double number = strtod(text, &end);
    *unit = text_trim((struct text){end, end + strlen(end)});
    return end == text ? NAN : number;
}

size_t option_count(const char *name, const char *text, size_t min, size_t max)
{
    struct text unit;
    const double count = number_and_unit(text, &unit);
    if (text_length(unit) || count != floor(count))
        fatal("%s: '%s' is not a whole number", name, text);
    if (count < (double)min || count > (double)max || count >= 0x1p64)
        fatal("%s: '%s' is not between %zu and %zu", name, text, min, max);
    return (size_t)count;
}

double option_seconds(const char *name, const char *text)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"", 1}, {"ms", 1e-3}, {"s", 1}, {"sec", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
    struct text unit;
    const double number = number_and_unit(text, &unit);
    for (size_t i = 0; i < COUNT_OF(units) && !isnan(number); i++) {
        if (!text_is(unit, units[i].name))
            continue;
        const double seconds = number * units[i].seconds;
        if (seconds <= 0 || seconds > MAX_SECONDS)
            fatal("%s: '%s' is not above 0 and within a year", name, text);
        return seconds;
    }
    fatal("%s: '%s' is not a duration such as 10s, 200ms or 5m", name, text);
}

#define DEFINE_TAKE(name, type, value)                   \
    void name(const struct flag *flag, const char *text) \
    {                                                    \
        *(type *)flag->target = (value);                 \
    }

DEFINE_TAKE(take_switch, bool, !text)
DEFINE_TAKE(take_text, const char *, text)
DEFINE_TAKE(take_output, const char *, (output_check(text), text))
DEFINE_TAKE(take_size, size_t, option_size(flag->name, text, flag->min, flag->max))
DEFINE_TAKE(take_count, size_t, option_count(flag->name, text, flag->min, flag->max))
DEFINE_TAKE(take_seconds, double, option_seconds(flag->name, text))

void take_command(const struct flag *flag, const char *text)
{
    (void)flag, (void)text; /* flags_parse knows it by its address */
}

static const char *help_line(const struct flag *flag)
{
    const char *const argument = flag->argument ? flag->argument : "";
    const char *const form = formatted("%s%s%s", flag->name, *argument == '[' ? "" : " ", argument);
    return flag->help ? formatted("  %-20s %s\n", form, flag->help) : "";
}

unsigned flags_parse(int argc, char **argv, const char *about, const struct flag *flags)
{
    enum { MAX_FLAGS = 32, FIRST = 256 };
    struct option options[MAX_FLAGS + 2] = {{"help", no_argument, NULL, 'h'}};
    const char *help = formatted("%s\n", about);
    int count = 0;
    for (const struct flag *flag = flags; flag->name && count < MAX_FLAGS; flag++, count++) {
        const int argument = !flag->argument          ? no_argument
                             : *flag->argument == '[' ? optional_argument
                                                      : required_argument;
        options[count + 1] = (struct option){flag->name + 2, argument, NULL, FIRST + count};
        help = formatted("%s%s", help, help_line(flag));
    }
    help = formatted("%s  -h, --help           print this help\n", help);
    const struct flag *const operands = &flags[count];
    unsigned given = 0;
    while (optind < argc) {
        const int option = option_next(argc, argv, options, help);
        if (option != -1) {
            const struct flag *const flag = &flags[option - FIRST];
            given |= flag->bit;
            if (flag->take)
                flag->take(flag, flag->argument ? optarg : NULL);
        } else if (operands->take == take_command) {
            break;
        } else if (!operands->take) {
            option_refuse_operands(argc, argv);
        } else if (optind < argc) {
            operands->take(operands, argv[optind++]);
        }
    }
    if (operands->take == take_command)
        *(char ***)operands->target = argv + optind;
    return given;
}
