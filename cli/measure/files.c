/* Reading a cached file, where the kernel does the copying. */
#include "cli/measure/files.h"

#include "base/bytes.h"
#include "cli/util/memory.h"

#include <fcntl.h>
#include <smartcopy/io.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

void run_read_file(void *path, size_t repeats)
{
    while (repeats--) {
        void *data = smartcopy_read_file(path, NULL);
        if (!data)
            fatal_errno("cannot read '%s'", (const char *)path);
        smartcopy_io_free(data);
    }
}

static void read_into_malloc(const char *path)
{
    struct stat status;
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &status) != 0)
        fatal_errno("cannot read '%s'", path);
    const size_t room = (size_t)status.st_size + 1; /* so that a read can find the end */
    char *data = malloc(room);
    ssize_t got = -1;
    for (size_t done = 0; data && (got = read(fd, data + done, room - done)) > 0;)
        done += (size_t)got;
    if (got < 0)
        fatal_errno("cannot read '%s'", path);
    close(fd);
    free(data);
}

void run_read_malloc(void *path, size_t repeats)
{
    while (repeats--)
        read_into_malloc(path);
}

char *path_of_descriptor(int fd)
{
    return xasprintf("/proc/self/fd/%d", fd);
}

size_t placed_offset(void)
{
    _Alignas(PAGE_BYTES) char page[PAGE_BYTES] = {0};
    return (size_t)((char *)smartcopy_io_place(page, sizeof page, 0, 0) - page);
}
