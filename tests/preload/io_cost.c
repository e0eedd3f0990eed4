/* Times reads through the io preload against libc's own, in turns:
 *
 *   LD_PRELOAD=build/.libs/libsmartcopy-io.so build/tests/preload/io_cost
 *
 * It makes a file of 64 MiB in the current folder. Not a test: noise would trip one. */
#include "cli/race/timing.h"
#include "cli/util/memory.h"
#include "cli/util/units.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum { FILE_SIZE = 64 << 20, MESSAGE_SIZE = 100, ROUNDS = 21 };
static const double TURN_SECONDS = 2e-3;

static const struct row {
    const char *name;
    size_t size, page_offset;
    size_t span; /* of the file that is read again and again; 0 for messages from a socket */
} rows[] = {
    {"64 KiB pieces of a file", 64 * KIB, 16, FILE_SIZE},
    {"512 KiB pieces", 512 * KIB, 16, FILE_SIZE},
    {"512 KiB pieces, to page + 8", 512 * KIB, 8, FILE_SIZE},
    {"4 MiB pieces", 4 * MIB, 16, FILE_SIZE},
    {"64 MiB at once", FILE_SIZE, 16, FILE_SIZE},
    {"the same 64 KiB again", 64 * KIB, 16, 64 * KIB},
    {"the same 512 KiB again", 512 * KIB, 16, 512 * KIB},
    {"the same 2 MiB again", 2 * MIB, 16, 2 * MIB},
    {"100 B from a socket", 512 * KIB, 16, 0},
};

static char *memory;
static int file, ends[2];
static size_t offset; /* where the file stands */

struct job {
    const struct row *row;
    ssize_t (*read)(int, void *, size_t);
};

static void run(void *data, size_t repeats)
{
    const struct job *const job = data;
    const struct row *const row = job->row;
    while (repeats--) {
        if (row->span && offset + row->size > row->span)
            offset = (size_t)lseek(file, 0, SEEK_SET);
        if ((!row->span && write(ends[1], memory, MESSAGE_SIZE) < 0) ||
            job->read(row->span ? file : ends[0], memory + row->page_offset, row->size) < 0)
            fatal_errno("cannot read");
        offset += row->size;
    }
}

int main(void)
{
    struct job jobs[2] = {0};
    *(void **)&jobs[0].read = dlsym(dlopen("libc.so.6", RTLD_NOW), "read");
    jobs[1].read = read;
    char name[] = "io_cost.XXXXXX";
    memory = touched_alloc(FILE_SIZE + PAGE_BYTES, 1);
    if ((file = mkstemp(name)) < 0 || unlink(name) || write(file, memory, FILE_SIZE) != FILE_SIZE ||
        socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
        fatal_errno("cannot make a file and a socket");
    pin_to_core();

    printf("%-30s%10s%12s  speed\n", "", "libc", "preloaded");
    for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++) {
        jobs[0].row = jobs[1].row = row;
        offset = FILE_SIZE;
        struct contestant both[] = {{.run = run, .job = &jobs[0]}, {.run = run, .job = &jobs[1]}};
        take_turns(both, COUNT_OF(both), ROUNDS, TURN_SECONDS);
        const struct spread speed = contestant_speedup(&both[1], &both[0]);
        printf("%-30s%10s%12s  %.2fx (%.2f-%.2f)\n", row->name,
               duration_label(contestant_seconds(&both[0]).median).text,
               duration_label(contestant_seconds(&both[1]).median).text, speed.median, speed.low,
               speed.high);
    }
    return 0;
}
