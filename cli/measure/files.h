/* Two ways to read a whole file, as jobs for the timing core. A failure ends the command. */
#ifndef CLI_BENCH_FILES_H
#define CLI_BENCH_FILES_H

#include <stddef.h>

/* The job is the file's path. */
void run_read_file(void *path, size_t repeats);   /* smartcopy_read_file, smartcopy_io_free */
void run_read_malloc(void *path, size_t repeats); /* open, fstat, malloc, read, close, free */

/* A path that opens our descriptor anew; the caller frees it. */
char *path_of_descriptor(int fd);

/* The offset from a page boundary that smartcopy_io_place gives to the start of a file. */
size_t placed_offset(void);

#endif
