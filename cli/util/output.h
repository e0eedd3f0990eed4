/* An output file that is written whole or not at all. It keeps its owner, mode and links. If it is
 * open already, as /dev/stdout is, the output follows what is there. */
#ifndef CLI_UTIL_OUTPUT_H
#define CLI_UTIL_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

/* Ends the command unless `path` could be written: call it before a long measurement. */
void output_check(const char *path);

/* Whether writing one would replace the other. Both must have passed output_check. */
bool output_collides(const char *path, const char *other_path);

struct output {
    FILE *stream; /* write here; closing checks for errors */
    const char *path;
    char *data;
    size_t size;
};

/* `output` must not move until it is closed. Only closing touches the file. */
FILE *output_open(struct output *output, const char *path);

/* A failure ends the command. */
void output_close(struct output *output);

/* For what cannot be had again: on failure it warns, prints the data on stderr, and is false. */
bool output_close_or_print(struct output *output);

#endif
