/* Reads of a cached file, where Linux does the copying. */
#ifndef CLI_RACE_READS_H
#define CLI_RACE_READS_H

#include "cli/race/work.h"

/* The file is at the path in `input`, or without one it is made in memory. It has `size` bytes. */
extern const struct work buffer_reads, whole_file_reads;

/* That work's state. */
struct open_file {
    int fd;
    char *path;
};

/* For buffer_reads: pread to the offset `dst`, and to where smartcopy_io_place says. */
loop_fn run_read, run_placed_read;

/* For whole_file_reads. */
loop_fn run_read_file;   /* smartcopy_read_file, smartcopy_io_free */
loop_fn run_read_malloc; /* open, fstat, malloc, read, close, free */

/* The offset from a page boundary that smartcopy_io_place gives to the start of a file. */
size_t placed_offset(void);

#endif
