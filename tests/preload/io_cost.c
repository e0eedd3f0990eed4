/* Times reads through the io preload against libc's own, in turns:
 *
 *   LD_PRELOAD=build/.libs/libsmartcopy-io.so build/tests/preload/io_cost
 *
 * It makes a file of 64 MiB in the current folder. Not a test: noise would trip one. */
#include "cli/measure/timing.h"
#include "cli/util/memory.h"
#include "cli/util/units.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum { FILE_SIZE = 64 << 20, ROUNDS = 21 };
static const double TURN_SECONDS = 2e-3;

/* READ_BODY first takes a header away, which leaves the rest outside the window. */
enum call { READ, READ_BODY, PREAD, RECV, FREAD, FREAD_BYTE };
enum source { CACHED_FILE, PIPE, SOCKET, ZERO };

static const struct row {
    const char *name;
    enum call call;
    enum source source;
    size_t size, page_offset;
    size_t start; /* the offset in a file, or how much a pipe or a socket is given each time */
} rows[] = {
    {"read, file, 16 KiB", READ, CACHED_FILE, 16 * KIB, 16, 0},
    {"read, file, 64 KiB", READ, CACHED_FILE, 64 * KIB, 16, 0},
    {"read, file, 512 KiB", READ, CACHED_FILE, 512 * KIB, 16, 0},
    {"read, file, 64 MiB", READ, CACHED_FILE, 64 * MIB, 16, 0},
    {"pread, file, 512 KiB", PREAD, CACHED_FILE, 512 * KIB, 16, 0},
    {"fread, file, 512 KiB", FREAD, CACHED_FILE, 512 * KIB, 16, 0},
    {"read, pipe, 64 KiB", READ, PIPE, 64 * KIB, 16, 64 * KIB},
    {"recv, socket, 32 KiB", RECV, SOCKET, 64 * KIB, 16, 32 * KIB},
    {"read, socket, 100 B arrive", READ, SOCKET, 64 * KIB, 16, 100},
    {"read, file at offset 16", READ, CACHED_FILE, 64 * KIB, 16, 16},
    {"read, /dev/zero", READ, ZERO, 64 * KIB, 16, 0},
    {"read, pipe, after a header", READ_BODY, PIPE, 64 * KIB, 16, 64 * KIB},
    {"read, file, to page + 0", READ, CACHED_FILE, 64 * KIB, 0, 0},
    {"fread of a buffered byte", FREAD_BYTE, ZERO, 1, 16, 0},
};

static char *memory;
static int file;

struct job {
    const struct row *row;
    ssize_t (*read)(int, void *, size_t);
    ssize_t (*pread)(int, void *, size_t, off_t);
    ssize_t (*recv)(int, void *, size_t, int);
    size_t (*fread)(void *, size_t, size_t, FILE *);
    int ends[2];
    FILE *stream;
    size_t offset;
};

static void read_once(struct job *job)
{
    const struct row *const row = job->row;
    if (row->source == CACHED_FILE && job->offset + row->size > FILE_SIZE)
        fseek(job->stream, 0, SEEK_SET), lseek(file, (off_t)(job->offset = row->start), SEEK_SET);
    if (job->ends[1] >= 0 && write(job->ends[1], memory + MIB + 2 * KIB, row->start) < 0)
        fatal("cannot write");
    char *const buffer = memory + row->page_offset;
    const int fd = job->ends[0];
    if (row->call == READ_BODY && job->read(fd, buffer, row->page_offset) <= 0)
        fatal("cannot read");
    const ssize_t got = row->call <= READ_BODY ? job->read(fd, buffer, row->size)
                        : row->call == PREAD ? job->pread(fd, buffer, row->size, (off_t)job->offset)
                        : row->call == RECV
                            ? job->recv(fd, buffer, row->size, 0)
                            : (ssize_t)job->fread(buffer, 1, row->size, job->stream);
    if (got <= 0)
        fatal("cannot read");
    job->offset += (size_t)got;
}

static void run(void *data, size_t repeats)
{
    struct job *const job = data;
    /* The one call that is short enough to show what passing it on costs. */
    for (; job->row->call == FREAD_BYTE && repeats; repeats--)
        job->fread(memory, 1, 1, job->stream);
    while (repeats--)
        read_once(job);
}

/* The two contestants share the file's offset, so each turn starts afresh. */
static void rewind_job(void *job)
{
    ((struct job *)job)->offset = FILE_SIZE;
}

static struct job job_for(const struct row *row, void *library)
{
    struct job job = {.row = row, .ends = {-1, -1}};
    *(void **)&job.read = dlsym(library, "read");
    *(void **)&job.pread = dlsym(library, "pread");
    *(void **)&job.recv = dlsym(library, "recv");
    *(void **)&job.fread = dlsym(library, "fread");
    if (row->source == PIPE
            ? pipe(job.ends)
            : row->source == SOCKET && socketpair(AF_UNIX, SOCK_STREAM, 0, job.ends))
        fatal("cannot make a pipe or a socket");
    if (job.ends[0] < 0)
        job.ends[0] = row->source == ZERO ? open("/dev/zero", O_RDONLY) : dup(file);
    job.stream = fdopen(job.ends[0], "r");
    return job;
}

int main(void)
{
    void *const libc = dlopen("libc.so.6", RTLD_NOW);
    if (dlsym(libc, "read") == dlsym(RTLD_DEFAULT, "read"))
        fatal("nothing is preloaded");
    char name[] = "io_cost.XXXXXX";
    memory = touched_alloc(FILE_SIZE + PAGE_BYTES, 1);
    if ((file = mkstemp(name)) < 0 || unlink(name) || write(file, memory, FILE_SIZE) != FILE_SIZE)
        fatal("cannot make a file here");
    pin_to_core();

    printf("%-30s%10s%12s  speed\n", "", "libc", "preloaded");
    for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++) {
        struct job jobs[] = {job_for(row, libc), job_for(row, RTLD_DEFAULT)};
        struct contestant both[] = {{.run = run, .job = &jobs[0], .prepare = rewind_job},
                                    {.run = run, .job = &jobs[1], .prepare = rewind_job}};
        race(both, COUNT_OF(both), ROUNDS, TURN_SECONDS);
        const struct spread speed = contestant_speedup(&both[1], &both[0]);
        printf("%-30s%10s%12s  %.2fx (%.2f-%.2f)\n", row->name,
               duration_label(contestant_seconds(&both[0]).median).text,
               duration_label(contestant_seconds(&both[1]).median).text, speed.median, speed.low,
               speed.high);
    }
    return 0;
}
