#include "cli/profile/tally-file.h"

#include "cli/util/memory.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* For a program that is just being started to reach the profiler's constructor. */
enum { START_UP_MICROSECONDS = 200 * 1000 };

static struct tally *shared;

/* The program opens our descriptor through /proc, so that it inherits none. */
static void publish(int fd)
{
    char *const self = realpath("/proc/self", NULL); /* whose number need not be getpid()'s */
    if (!self)
        fatal_errno("cannot profile without /proc");
    char *const path = xasprintf("%s/fd/%d", self, fd);
    if (setenv(TALLY_VARIABLE, path, 1))
        fatal_errno("cannot set " TALLY_VARIABLE);
    free(path);
    free(self);
}

void tally_file_create(void)
{
    const int fd = memfd_create("smartcopy-profile", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    /* Sealed, because a file that was cut short would be a SIGBUS in every process. */
    if (fd < 0 || ftruncate(fd, sizeof *shared) != 0 || fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK) != 0)
        fatal_errno("cannot create a file for the counts");
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (shared == MAP_FAILED)
        fatal_errno("cannot map the counts");
    shared->magic = TALLY_MAGIC;
    publish(fd);
}

struct tally *tally_file_finish(bool still_running)
{
    __atomic_store_n(&shared->stopped, true, __ATOMIC_RELAXED);
    if (still_running)
        usleep(START_UP_MICROSECONDS);
    struct tally *const copy = aligned_alloc(_Alignof(struct tally), sizeof *copy);
    if (!copy)
        fatal("out of memory");
    return memcpy(copy, shared, sizeof *copy);
}
