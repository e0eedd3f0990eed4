#include "cli/util/json.h"

#include "cli/util/escape.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>

static void new_line(const struct json *json)
{
    fprintf(json->out, "\n%*s", 2 * json->depth, "");
}

static void start_value(struct json *json, const char *key)
{
    if (json->has_members)
        fputs(json->line_depth ? ", " : ",", json->out);
    if (json->depth && !json->line_depth)
        new_line(json);
    if (key) {
        put_json(json->out, key);
        fputs(": ", json->out);
    }
    json->has_members = true;
}

static void start_container(struct json *json, const char *key, char opener, char closer)
{
    assert(json->depth < JSON_MAX_DEPTH);
    start_value(json, key);
    fputc(opener, json->out);
    json->closers[json->depth++] = closer;
    json->has_members = false;
}

void json_object(struct json *json, const char *key)
{
    start_container(json, key, '{', '}');
}

void json_array(struct json *json, const char *key)
{
    start_container(json, key, '[', ']');
}

void json_one_line(struct json *json)
{
    if (!json->line_depth)
        json->line_depth = json->depth;
}

void json_end(struct json *json)
{
    assert(json->depth > 0);
    json->depth--;
    if (json->has_members && !json->line_depth)
        new_line(json);
    if (json->line_depth > json->depth)
        json->line_depth = 0;
    fputc(json->closers[json->depth], json->out);
    json->has_members = json->depth > 0;
    if (!json->depth)
        fputc('\n', json->out);
}

void json_string(struct json *json, const char *key, const char *value)
{
    start_value(json, key);
    if (value)
        put_json(json->out, value);
    else
        fputs("null", json->out);
}

void json_uint(struct json *json, const char *key, uint64_t value)
{
    start_value(json, key);
    fprintf(json->out, "%" PRIu64, value);
}

void json_number(struct json *json, const char *key, double value)
{
    start_value(json, key);
    if (isfinite(value))
        fprintf(json->out, "%.6g", value);
    else
        fputs("null", json->out);
}

void json_bool(struct json *json, const char *key, bool value)
{
    start_value(json, key);
    fputs(value ? "true" : "false", json->out);
}

void json_null(struct json *json, const char *key)
{
    json_string(json, key, NULL);
}
