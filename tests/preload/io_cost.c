/* Times reads through the io preload against libc's own, in turns:
 *
 *   LD_PRELOAD=build/.libs/libsmartcopy-io.so build/tests/preload/io_cost [PAGE_OFFSET]
 *
 * It makes a file of 256 MiB in the current folder. Not a test: noise would trip one. */
#include "cli/race/timing.h"
#include "cli/util/memory.h"
#include "cli/util/units.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

enum { FILE_SIZE = 256 << 20, READ_MAX = 64 << 20, MESSAGE_SIZE = 100, ROUNDS = 11 };
static const double TURN_SECONDS = 3e-3;

enum kind { SAME_PIECE, CACHED_FILE, FRESH_MEMORY, DISK, SOCKET, KIND_COUNT };
static const char *const titles[] = {"same piece", "cached file", "fresh memory", "from disk",
                                     "100 B, socket"};
static const size_t sizes[] = {32 * KIB, 64 * KIB, 128 * KIB, 512 * KIB, 4 * MIB, READ_MAX};

static char *memory;
static size_t page_offset = 16;
static int file, ends[2];
static size_t offset; /* where the file stands */

struct job {
    enum kind kind;
    size_t size;
    ssize_t (*read)(int, void *, size_t);
};

static void run(void *data, size_t repeats)
{
    const struct job *const job = data;
    for (; repeats--; offset += job->size) {
        if (job->kind == SAME_PIECE || offset + job->size > FILE_SIZE)
            offset = (size_t)lseek(file, 0, SEEK_SET);
        if (job->kind == FRESH_MEMORY)
            madvise(memory, job->size + PAGE_BYTES, MADV_DONTNEED);
        if ((job->kind == SOCKET && write(ends[1], memory, MESSAGE_SIZE) < 0) ||
            job->read(job->kind == SOCKET ? ends[0] : file, memory + page_offset, job->size) < 0)
            fatal_errno("cannot read");
    }
}

static void evict(void *job)
{
    if (((const struct job *)job)->kind == DISK)
        posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
}

static double speed_of(enum kind kind, size_t size)
{
    struct job jobs[] = {{kind, size, NULL}, {kind, size, read}};
    *(void **)&jobs[0].read = dlsym(dlopen("libc.so.6", RTLD_NOW), "read");
    struct contestant both[] = {{.run = run, .job = &jobs[0], .prepare = evict},
                                {.run = run, .job = &jobs[1], .prepare = evict}};
    offset = FILE_SIZE;
    take_turns(both, COUNT_OF(both), ROUNDS, TURN_SECONDS);
    return contestant_speedup(&both[1], &both[0]).median;
}

int main(int argc, char **argv)
{
    if (argc > 1)
        page_offset = strtoul(argv[1], NULL, 0) % PAGE_BYTES;
    char name[] = "io_cost.XXXXXX";
    memory = mmap(NULL, READ_MAX + PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
                  -1, 0);
    if (memory == MAP_FAILED || (file = mkstemp(name)) < 0 || unlink(name) ||
        socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
        fatal_errno("cannot make a file and a socket");
    for (size_t done = 0; done < FILE_SIZE; done += READ_MAX)
        if (write(file, memory, READ_MAX) != READ_MAX || fsync(file))
            fatal_errno("cannot fill the file");
    pin_to_core();

    printf("%-14s", "over libc");
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        printf("%9s", size_label(sizes[i]).text);
    for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
        printf("\n%-14s", titles[kind]);
        for (size_t i = 0; i < COUNT_OF(sizes); i++)
            printf("%9.2f", speed_of(kind, sizes[i]));
    }
    putchar('\n');
    return 0;
}
