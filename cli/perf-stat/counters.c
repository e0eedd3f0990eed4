#include "cli/perf-stat/counters.h"

#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const counter_events[COUNTER_COUNT] = {"task-clock", "cycles", "instructions",
                                                   "L1-dcache-loads", "L1-dcache-prefetches"};

static bool contains(struct text text, char c)
{
    return memchr(text.start, c, text_length(text)) != NULL;
}

/* 0 unless the whole field is a finite number above 0. */
static double positive_number(struct text field)
{
    char *end;
    const double number = strtod(field.start, &end);
    return end == field.end && isfinite(number) && number > 0 ? number : 0;
}

/* An event is "cycles" or "cycles:u"; on a hybrid CPU, "cpu_core/cycles/" or "cpu_core/cycles/u",
 * or in older perfs "cpu_core/cycles:u/". Returns its name, and leaves the modifiers in *event. */
static struct text take_name(struct text *event)
{
    if (contains(*event, '/'))
        text_take(event, '/');
    return text_take(event, contains(*event, ':') ? ':' : '/');
}

/* False when the line is about something else. */
static bool parse_line(struct text line, enum counter counter, struct reading *reading)
{
    const struct text value = text_take(&line, *PERF_SEPARATOR);
    const struct text unit = text_take(&line, *PERF_SEPARATOR);
    struct text event = text_take(&line, *PERF_SEPARATOR);
    if (!text_is(take_name(&event), counter_events[counter]))
        return false;
    text_take(&line, *PERF_SEPARATOR); /* how long it ran */
    const double total = positive_number(value) * (text_is(unit, "msec") ? 1e6 : 1);
    *reading = (struct reading){.user_only = contains(event, 'u') && !contains(event, 'k')};
    if (text_is(value, "<not supported>")) {
        reading->state = READING_NOT_SUPPORTED;
    } else if (total > 0 && isfinite(total)) {
        reading->state = READING_COUNTED;
        reading->total = total;
        reading->running_percent = positive_number(text_take(&line, *PERF_SEPARATOR));
    }
    return true;
}

/* A hybrid CPU has a line for each kind of core. The bench is pinned to one of them. */
static bool says_more(struct reading a, struct reading b)
{
    return a.state != b.state ? a.state > b.state : a.running_percent >= b.running_percent;
}

struct reading reading_parse(const char *output, enum counter counter)
{
    struct reading best = {.state = READING_NOT_COUNTED}, next;
    for (struct text rest = {output, output + strlen(output)}; text_length(rest);)
        if (parse_line(text_take(&rest, '\n'), counter, &next) && says_more(next, best))
            best = next;
    return best;
}

enum reading_state perf_failure(const char *output)
{
    if (strstr(output, "perf_event_paranoid") || strcasestr(output, "permission") ||
        strstr(output, "not permitted"))
        return READING_NOT_PERMITTED;
    /* A Linux or a sandbox without the system call. */
    if (strstr(output, "perf_event_open") || strstr(output, "CONFIG_PERF_EVENTS") ||
        strstr(output, "not supported"))
        return READING_NOT_SUPPORTED;
    return READING_NOT_COUNTED;
}
