/* Reads of a cached file, where Linux does the copying, as jobs for the timing core. A failure
 * ends the command. */
#ifndef CLI_MEASURE_READS_H
#define CLI_MEASURE_READS_H

#include <stddef.h>

/* A nameless file of `size` bytes in memory, to read as from the page cache. Closed on exec. */
int cached_file(size_t size);

/* A path that opens our descriptor anew; the caller frees it. */
char *path_of_descriptor(int fd);

/* The offset from a page boundary that smartcopy_io_place gives to the start of a file. */
size_t placed_offset(void);

/* One repeat reads the first `size` bytes of the file. */
struct read_job {
    int fd;
    char *buffer;
    size_t size;
};

void run_reads(void *read_job, size_t repeats);

/* For these the job is a path, and one repeat reads the whole file. */
void run_read_file(void *path, size_t repeats);   /* smartcopy_read_file, smartcopy_io_free */
void run_read_malloc(void *path, size_t repeats); /* open, fstat, malloc, read, close, free */

#endif
