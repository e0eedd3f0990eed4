/* An output file that is written whole or not at all. Any failure ends the command. */
#ifndef CLI_COMMON_OUTPUT_H
#define CLI_COMMON_OUTPUT_H

#include <stdio.h>

/* Checks that `path` could be written, without touching it: call it before a long measurement. */
void output_check(const char *path);

struct output {
    FILE *stream; /* write here; output_close checks for errors */
    const char *path;
    char *data;
    size_t size;
};

/* `output` must not move until it is closed. Only output_close touches the file. */
FILE *output_open(struct output *output, const char *path);
void output_close(struct output *output);

#endif
