/* What timed code works on: two buffers and a file, which all tasks share. Any failure ends the
 * command. */
#ifndef CLI_RACE_BUFFERS_H
#define CLI_RACE_BUFFERS_H

#include <stdbool.h>
#include <stddef.h>

extern struct buffers {
    char *src, *dst; /* page-aligned, and touched so that no page fault is timed; NULL at first */
    size_t src_size, dst_size;
    bool huge_pages; /* whether to ask for them */

    const char *path; /* of the file, if there is one. Our children can open it too */
    int fd;
    size_t file_size;
} buffers;

/* Grows them to at least these sizes. They may move. */
void buffers_fit(size_t src_size, size_t dst_size);

/* Unless the file has this size already, one in memory takes its place. */
void buffers_fit_file(size_t size);
void buffers_open_file(const char *path);

void buffers_free(void);

#endif
