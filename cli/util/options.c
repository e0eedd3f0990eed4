#include "cli/util/options.h"

#include "base/size.h"
#include "base/text.h"
#include "cli/util/memory.h"
#include "cli/util/output.h"
#include "cli/util/units.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_SECONDS = 365 * 24 * 3600 };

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
        const char *name; /* of which any start will do */
        double seconds;
    } units[] = {
        {"seconds", 1}, {"minutes", 60}, {"hours", 3600}, {"msec", 1e-3}, {"milliseconds", 1e-3}};
    struct text unit;
    const double number = number_and_unit(text, &unit);
    for (size_t i = 0; i < COUNT_OF(units) && !isnan(number); i++) {
        if (strncasecmp(unit.start, units[i].name, text_length(unit)) != 0)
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

static _Noreturn void print_help(const char *about, const struct flag *flags)
{
    puts(about);
    for (const struct flag *flag = flags; flag->name; flag++) {
        const char *const argument = flag->argument ? flag->argument : "";
        if (flag->help)
            printf("  %-20s %s\n",
                   formatted("%s%s%s", flag->name, *argument == '[' ? "" : " ", argument),
                   flag->help);
    }
    printf("  %-20s print this help\n", "-h, --help");
    exit(EXIT_SUCCESS);
}

enum { MAX_FLAGS = 32, FIRST_FLAG = 256 };

/* In getopt's form. Returns how many flags there are. */
static int list_options(struct option options[MAX_FLAGS], const struct flag *flags)
{
    int count = 0;
    for (const struct flag *flag = flags; flag->name && count < MAX_FLAGS; flag++, count++) {
        const int argument = !flag->argument          ? no_argument
                             : *flag->argument == '[' ? optional_argument
                                                      : required_argument;
        options[count] = (struct option){flag->name + 2, argument, NULL, FIRST_FLAG + count};
    }
    return count;
}

unsigned flags_parse(int argc, char **argv, const char *about, const struct flag *flags)
{
    struct option options[MAX_FLAGS + 2] = {{"help", no_argument, NULL, 'h'}};
    const struct flag *const operands = &flags[list_options(options + 1, flags)];
    const char *const see = formatted("see 'smartcopy %s --help'", argv[0]);
    unsigned given = 0;
    for (bool only_operands = false; optind < argc;) {
        const char *const word = argv[optind];
        const int option = only_operands ? -1 : getopt_long(argc, argv, "+:h", options, NULL);
        if (option >= FIRST_FLAG) {
            const struct flag *const flag = &flags[option - FIRST_FLAG];
            given |= flag->bit;
            if (flag->take)
                flag->take(flag, flag->argument ? optarg : NULL);
        } else if (option == 'h') {
            print_help(about, flags);
        } else if (option == ':') {
            fatal("%s needs a value; %s", word, see);
        } else if (option == '?' && optopt && word[1] == '-') {
            fatal("%.*s takes no value", (int)strcspn(word, "="), word);
        } else if (option == '?') {
            fatal("unknown or ambiguous option '%s'; %s", word, see);
        } else if (operands->take == take_command) {
            break;
        } else if (!only_operands && strcmp(word, "--") == 0) {
            only_operands = true;
        } else if (operands->take) {
            operands->take(operands, argv[optind++]);
        } else {
            fatal("unexpected argument '%s'; %s", word, see);
        }
    }
    if (operands->take == take_command)
        *(char ***)operands->target = argv + optind;
    return given;
}
