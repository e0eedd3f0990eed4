#include "cli/perf-stat/results.h"

#include "cli/measure/setup.h"
#include "cli/util/terminal.h"
#include "cli/util/units.h"

#include <math.h>
#include <string.h>

/* They add up to 100 columns. */
enum { NAME_WIDTH = 11, TIME_WIDTH = 8 };
static const int widths[COUNTER_COUNT] = {12, 15, 15, 17, 22};

static const char *const side_names[SIDE_COUNT] = {"libc", "smartcopy"};

static double per_call(const struct run *run, enum counter counter)
{
    const struct reading *reading = &run->readings[counter];
    return reading->state == READING_COUNTED ? reading->total / (double)run->count : NAN;
}

/* NAN unless both were counted. */
static double counter_ratio(const struct result *result, enum counter counter)
{
    return per_call(&result->runs[SIDE_LIBC], counter) /
           per_call(&result->runs[SIDE_SMARTCOPY], counter);
}

static double time_ratio(const struct result *result)
{
    return result->runs[SIDE_LIBC].ns / result->runs[SIDE_SMARTCOPY].ns;
}

static bool is_scaled(const struct reading *reading)
{
    return reading->state == READING_COUNTED && reading->running_percent < 100;
}

/* A bit for each reading_state that occurs, and then these. */
enum { NOTE_USER_ONLY = READING_COUNTED + 1, NOTE_SCALED, NOTE_COUNT };

static const char *const notes[NOTE_COUNT] = {
    [READING_NOT_COUNTED] =
        "not counted: perf gave no count, or 0. Stop any other profiler, and free the watchdog's\n"
        "  counter with 'sysctl kernel.nmi_watchdog=0'. A hypervisor may also feign a counter.",
    [READING_NOT_SUPPORTED] =
        "not supported: this CPU, Linux or hypervisor does not offer the event. In a VM, enable\n"
        "  the virtual PMU (QEMU: -cpu host,pmu=on) or use bare metal. Most Intel CPUs have no\n"
        "  L1-dcache-prefetches.",
    [READING_NOT_PERMITTED] =
        "not permitted: run as root, or allow it with 'sysctl kernel.perf_event_paranoid=1'. A\n"
        "  container also needs CAP_PERFMON (docker run --cap-add PERFMON).",
    [NOTE_USER_ONLY] =
        "perf could count in user space only, which leaves out the copy in a read().",
    [NOTE_SCALED] = "~: perf had to share the counter, and scaled this count up.",
};

static unsigned notes_of(const struct run *run)
{
    unsigned found = 0;
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
        const struct reading *reading = &run->readings[counter];
        found |= 1U << reading->state;
        if (reading->state == READING_NOT_PERMITTED && reading->user_only)
            found |= 1U << NOTE_USER_ONLY;
        if (is_scaled(reading))
            found |= 1U << NOTE_SCALED;
    }
    return found;
}

static void print_notes(const struct result *results, size_t count)
{
    unsigned found = 0;
    for (size_t i = 0; i < count; i++)
        found |= notes_of(&results[i].runs[SIDE_LIBC]) | notes_of(&results[i].runs[SIDE_SMARTCOPY]);
    for (unsigned note = 0, printed = 0; note < NOTE_COUNT; note++)
        if (found & 1U << note && notes[note])
            printf("%s%s\n", printed++ ? "" : "\n", notes[note]);
}

/* Three digits however small the value, so that no count reads as 0. */
static struct label count_label(double value)
{
    static const char *const units[] = {"", " k", " M", " G"};
    size_t unit = 0;
    for (; value >= 999.5 && unit < 3; unit++)
        value /= 1000;
    struct label label;
    snprintf(label.text, sizeof label.text, "%.3g%s", value, units[unit]);
    return label;
}

static void print_reading(const struct run *run, enum counter counter)
{
    const struct reading *reading = &run->readings[counter];
    if (reading->state != READING_COUNTED) {
        printf("%s%*s%s", style(STYLE_DIM), widths[counter],
               counter == COUNTER_TASK_CLOCK ? "-" : reading_state_name(reading->state),
               style(STYLE_PLAIN));
        return;
    }
    const double value = per_call(run, counter);
    const struct label label =
        counter == COUNTER_TASK_CLOCK ? duration_label(value / 1e9) : count_label(value);
    printf("%*s%s", widths[counter] - (int)strlen(label.text), is_scaled(reading) ? "~" : "",
           label.text);
}

static void print_ratio(double ratio, int width)
{
    if (isnan(ratio))
        printf("%*s", width, "-");
    else
        printf("%*sx", width - 1, (ratio < 0.1 ? count_label : number_label)(ratio).text);
}

static void print_result(const struct result *result)
{
    printf("%s%s%s\n", style(STYLE_BOLD), result->of->title, style(STYLE_PLAIN));
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        printf("  %-*s%*s", NAME_WIDTH - 2, side_names[side], TIME_WIDTH,
               duration_label(result->runs[side].ns / 1e9).text);
        for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
            print_reading(&result->runs[side], counter);
        putchar('\n');
    }
    printf("  %-*s", NAME_WIDTH - 2, "ratio");
    print_ratio(time_ratio(result), TIME_WIDTH);
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        print_ratio(counter_ratio(result, counter), widths[counter]);
    putchar('\n');
}

void results_print_text(const struct result *results, size_t count)
{
    setup_print();
    printf("Figures are for one call. A ratio is libc's figure over smartcopy's. "
           "d = (dst - src) mod 4096.\n\n%*s",
           NAME_WIDTH + TIME_WIDTH, "time");
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        printf("%*s", widths[counter], counter_event(counter));
    putchar('\n');
    for (size_t i = 0; i < count; i++)
        print_result(&results[i]);
    print_notes(results, count);
}

static void write_run(struct json *json, const char *key, const struct run *run)
{
    json_object(json, key);
    json_uint(json, "count", run->count);
    json_number(json, "ns", run->ns);
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
        const struct reading *reading = &run->readings[counter];
        json_object(json, counter_event(counter));
        json_one_line(json);
        json_string(json, "state", reading_state_name(reading->state));
        json_number(json, "per_call", per_call(run, counter));
        json_bool(json, "scaled", is_scaled(reading));
        json_bool(json, "user_only", reading->user_only);
        json_end(json);
    }
    json_end(json);
}

static void write_result(struct json *json, const struct result *result)
{
    json_object(json, NULL);
    json_string(json, "title", result->of->title);
    json_uint(json, "size", result->of->size);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        write_run(json, side_names[side], &result->runs[side]);
    json_object(json, "ratio");
    json_number(json, "ns", time_ratio(result));
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        json_number(json, counter_event(counter), counter_ratio(result, counter));
    json_end(json);
    json_end(json);
}

void results_print_json(const struct result *results, size_t count)
{
    struct json json = {.out = stdout};
    json_object(&json, NULL);
    setup_json(&json);
    json_array(&json, "cases");
    for (size_t i = 0; i < count; i++)
        write_result(&json, &results[i]);
    json_end(&json);
    json_end(&json);
}
