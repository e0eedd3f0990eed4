/* Reads of a cached file of `size` bytes, where Linux does the copying. */
#ifndef CLI_RACE_READS_H
#define CLI_RACE_READS_H

#include "cli/race/race.h"

extern const struct work buffer_reads;
loop_fn run_read;        /* pread, to the offset `dst` */
loop_fn run_placed_read; /* to placed_offset() */

extern const struct work whole_file_reads;
loop_fn run_read_file;   /* smartcopy_read_file, smartcopy_io_free */
loop_fn run_read_malloc; /* open, fstat, malloc, read, close, free */

/* The offset from a page boundary that smartcopy_io_place gives to the start of a file. */
size_t placed_offset(void);

#endif
