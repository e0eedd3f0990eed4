/* What tuning found, on stdout. In the text all but the line is a comment, so that the whole can be
 * saved as an environment file. docs/tune.md describes the JSON keys. */
#include "cli/host/host.h"
#include "cli/tune/tuning.h"
#include "cli/util/escape.h"
#include "cli/util/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void print_kernels(const struct tuning *tuning)
{
    puts("# Speed of each kernel over the default's, on a mix of short copies:");
    fputs("# ", stdout);
    for (enum kernel kernel = 0; kernel < KERNEL_COUNT; kernel++)
        if (tuning->kernel_speed[kernel] > 0)
            printf("  %s %.2f", smartcopy_kernel_label(kernel), tuning->kernel_speed[kernel]);
    puts("\n#");
}

/* A method's speed over the plain loop's, where it was measured; 0 if it was not. */
static double method_speed(const struct timings *timings, enum path method, bool cold)
{
    double loop_ns = 0, ns = 0;
    for (size_t i = 0; i < CASE_COUNT; i++)
        if ((i == COLD_CASE) == cold && timings->ns[i][method] > 0) {
            loop_ns += timings->ns[i][PATH_FORWARD];
            ns += timings->ns[i][method];
        }
    return ns > 0 ? loop_ns / ns : 0;
}

static void print_speeds(const struct timings *timings, bool cold)
{
    for (size_t m = 1; m < METHOD_COUNT; m++) {
        const double speed = method_speed(timings, METHODS[m], cold);
        if (speed > 0)
            printf("%11.2f", speed);
        else
            printf("%11s", "-");
    }
}

static void print_ladder(const struct tuning *tuning)
{
    printf("# Speed of each method over the plain loop's, in the %s kernel:\n#%21s%33s\n#%10s",
           smartcopy_kernel_label(tuning->kernel), "warm:", "cold:", "size");
    for (size_t column = 0; column < 2 * (size_t)(METHOD_COUNT - 1); column++)
        printf("%11s", smartcopy_path_name(METHODS[1 + column % (METHOD_COUNT - 1)]));
    for (size_t rung = 0; rung < tuning->ladder.rungs; rung++) {
        printf("\n#%10s", size_label(rung_size(rung)).text);
        print_speeds(&tuning->ladder.at[rung], false);
        print_speeds(&tuning->ladder.at[rung], true);
    }
    puts("\n#");
    if (!tuning->ladder.leaves_cache)
        puts("# Time or memory ran short, so larger copies keep their defaults.");
}

static void print_window(const struct tuning *tuning)
{
    if (tuning->window_state == WINDOW_FOUND)
        printf("# rep movsb is slow at distances %u..%u.\n", tuning->window.first,
               tuning->window.last);
    else if (tuning->window_state == WINDOW_NONE)
        puts("# rep movsb has no slow window.");
    else
        puts("# The machine was too noisy to tell whether rep movsb has a slow window, so its\n"
             "# sizes stay as they are.");
}

static void print_gain(const struct tuning *tuning)
{
    const struct gain *const gain = &tuning->gain;
    if (strcmp(tuning->proposed, tuning->line) != 0)
        printf("# Proposed, before it was measured afresh: %s\n", tuning->proposed);
    if (gain->sizes)
        printf("# Gain over the defaults, measured afresh: %.2fx on the copies that change,\n"
               "# from %s to %s (%.2fx at worst), and %.2fx on the mix.\n",
               gain->mean, size_label(gain->size_min).text, size_label(gain->size_max).text,
               gain->worst, gain->mix);
    else
        printf("# No gain over the defaults: nothing clearly beats them. This line %s.\n",
               strchr(tuning->line, ':') ? "avoids the window" : "changes nothing");
}

void print_tuning(const struct tuning *tuning)
{
    fputs("# ", stdout);
    put_terminal(stdout, host_get()->title);
    puts("\n#");
    print_kernels(tuning);
    print_ladder(tuning);
    print_window(tuning);
    print_gain(tuning);
    const char *const in_use = getenv(TUNABLES_VARIABLE);
    if (in_use && *in_use)
        puts("# The " TUNABLES_VARIABLE " that is set now played no part, and none of its keys is\n"
             "# below. Append those that you want to keep, such as prefault_min.");
    printf(TUNABLES_VARIABLE "=%s\n", tuning->line);
}

static void write_speed(struct json *json, const char *key, double speed)
{
    json_number(json, key, speed > 0 ? round(speed * 1000) / 1000 : NAN);
}

static void write_gain(struct json *json, const struct gain *gain)
{
    json_object(json, "gain");
    write_speed(json, "mean", gain->mean);
    write_speed(json, "worst", gain->worst);
    write_speed(json, "mix", gain->mix);
    json_uint(json, "size_min", gain->size_min);
    json_uint(json, "size_max", gain->size_max);
    json_end(json);
}

static void write_window(struct json *json, const struct tuning *tuning)
{
    static const char *const states[] = {
        [WINDOW_UNKNOWN] = "noisy", [WINDOW_NONE] = "none", [WINDOW_FOUND] = "found"};
    json_object(json, "slow_window");
    json_string(json, "state", states[tuning->window_state]);
    if (tuning->window_state == WINDOW_FOUND) {
        json_uint(json, "first", tuning->window.first);
        json_uint(json, "last", tuning->window.last);
    }
    json_end(json);
}

static void write_speeds(struct json *json, const struct timings *timings, bool cold)
{
    for (size_t m = 1; m < METHOD_COUNT; m++)
        write_speed(json, smartcopy_path_name(METHODS[m]), method_speed(timings, METHODS[m], cold));
}

void print_tuning_json(const struct tuning *tuning)
{
    struct json json = {.out = stdout};
    json_object(&json, NULL);
    host_json(&json);
    json_string(&json, "tunables", tuning->line);
    json_string(&json, "proposed", tuning->proposed);
    if (tuning->gain.sizes)
        write_gain(&json, &tuning->gain);
    else
        json_null(&json, "gain");
    write_window(&json, tuning);

    json_object(&json, "kernels");
    for (enum kernel kernel = 0; kernel < KERNEL_COUNT; kernel++)
        if (tuning->kernel_speed[kernel] > 0)
            write_speed(&json, smartcopy_kernel_label(kernel), tuning->kernel_speed[kernel]);
    json_end(&json);

    json_array(&json, "methods");
    for (size_t rung = 0; rung < tuning->ladder.rungs; rung++) {
        json_object(&json, NULL);
        json_one_line(&json);
        json_uint(&json, "size", rung_size(rung));
        write_speeds(&json, &tuning->ladder.at[rung], false);
        json_object(&json, "cold");
        write_speeds(&json, &tuning->ladder.at[rung], true);
        json_end(&json);
        json_end(&json);
    }
    json_end(&json);
    json_end(&json);
}
