/* A streaming JSON writer. Start from `struct json json = {.out = stdout}`. `key` is NULL for the
 * outermost value and for the elements of an array. */
#ifndef CLI_UTIL_JSON_H
#define CLI_UTIL_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { JSON_MAX_DEPTH = 16 };

struct json {
    FILE *out;
    int depth;
    int line_depth; /* of the outermost open container that keeps to one line, or 0 */
    bool has_members;
    char closers[JSON_MAX_DEPTH];
};

void json_object(struct json *json, const char *key);
void json_array(struct json *json, const char *key);
void json_one_line(struct json *json); /* keeps the container just opened on one line */
void json_end(struct json *json);      /* closes the innermost; a newline follows the last */

void json_string(struct json *json, const char *key, const char *value); /* NULL gives null */
void json_uint(struct json *json, const char *key, uint64_t value);
void json_number(struct json *json, const char *key, double value); /* null unless finite */
void json_bool(struct json *json, const char *key, bool value);
void json_null(struct json *json, const char *key);

#endif
