/* docs/check.md describes the keys. */
#include "config.h"

#include "cli/check/survey.h"
#include "cli/host/host.h"
#include "cli/util/json.h"

#include <math.h>

static const char *const VERDICTS[] = {
    [VERDICT_CLEAR] = "clear", [VERDICT_NOISY] = "noisy", [VERDICT_CLIFF] = "cliff"};

static const char *const ROLES[] = {[ROLE_REP_MOVSB] = "rep_movsb",
                                    [ROLE_LIBC] = "libc",
                                    [ROLE_SMARTCOPY] = "smartcopy",
                                    [ROLE_READ] = "read",
                                    [ROLE_PEER] = "peer"};

static const char *const AGREEMENTS[] = {[TABLE_UNTESTED] = "untested",
                                         [TABLE_AGREES] = "agrees",
                                         [TABLE_MISSES_CLIFF] = "misses_cliff",
                                         [TABLE_MISSES_WINDOW] = "misses_window",
                                         [TABLE_CLIFF_UNSEEN] = "cliff_unseen"};

/* More digits would be noise, and there are so many samples. */
static void write_tenths(struct json *json, const char *key, double value)
{
    json_number(json, key, round(value * 10) / 10);
}

static void open_span(struct json *json, const char *key, struct span span, float depth)
{
    json_object(json, key);
    json_uint(json, "first", span.first);
    json_uint(json, "last", span.last);
    write_tenths(json, "depth", depth);
}

static void write_window(struct json *json, const struct window *window)
{
    open_span(json, NULL, window->span, window->depth);
    json_uint(json, "size_min", window->size_min);
    json_uint(json, "size_max", window->size_max);
    json_uint(json, "deepest_size", window->deepest_size);
    if (window->shoulder_depth > 0) {
        open_span(json, "shoulder", window->shoulder, window->shoulder_depth);
        json_end(json);
    } else {
        json_null(json, "shoulder");
    }
    json_end(json);
}

static void write_times(struct json *json, const char *key, const float ns[DISTANCES])
{
    json_array(json, key);
    json_one_line(json);
    for (unsigned d = 0; d < DISTANCES; d++)
        write_tenths(json, NULL, ns[d]);
    json_end(json);
}

static void write_row(struct json *json, const struct row *row)
{
    json_object(json, NULL);
    json_uint(json, "size", row->size);
    write_times(json, "best_ns", row->best_ns);
    write_times(json, "last_ns", row->last_ns);
    json_array(json, "tries");
    json_one_line(json);
    for (unsigned d = 0; d < DISTANCES; d++)
        json_uint(json, NULL, row->tries[d]);
    json_end(json);
    json_end(json);
}

static void write_routine(struct json *json, const struct findings *findings)
{
    json_object(json, NULL);
    json_string(json, "name", findings->sweep->routine.name);
    json_string(json, "role", ROLES[findings->sweep->role]);
    json_bool(json, "noisy", findings->noisy);
    json_array(json, "windows");
    for (size_t i = 0; i < findings->window_count; i++)
        write_window(json, &findings->windows[i]);
    json_end(json);

    json_array(json, "samples");
    for (size_t i = 0; i < findings->sweep->row_count; i++)
        write_row(json, &findings->sweep->rows[i]);
    json_end(json);
    json_end(json);
}

void print_survey_json(const struct survey *survey)
{
    const struct findings *const reads = survey_find(survey, ROLE_READ);
    struct json json = {.out = stdout};
    json_object(&json, NULL);
    json_string(&json, "version", PACKAGE_VERSION);
    host_json(&json);
    json_string(&json, "verdict", VERDICTS[survey_verdict(survey)]);
    json_string(&json, "cpu_table", AGREEMENTS[table_agreement(survey)]);

    json_object(&json, "malloc");
    json_uint(&json, "page_offset", survey->malloc_offset);
    json_bool(&json, "on_cliff", malloc_is_on_cliff(survey, reads));
    write_tenths(&json, "read_slowdown", survey->malloc_slowdown);
    json_end(&json);

    json_array(&json, "routines");
    for (size_t i = 0; i < survey->count; i++)
        write_routine(&json, &survey->findings[i]);
    json_end(&json);
    json_end(&json);
}
