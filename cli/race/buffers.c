#include "cli/race/buffers.h"

#include "cli/util/memory.h"
#include "cli/util/units.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct buffers buffers;

/* Linux may grant more than it has, and then kill a process to find it. `others` are kept too. */
static void check_fits_in_memory(size_t size, size_t others)
{
    const uint64_t third = (uint64_t)sysconf(_SC_PHYS_PAGES) / 3 * (uint64_t)sysconf(_SC_PAGESIZE);
    if (size > third)
        fatal("%s is over a third of this machine's memory", size_label(size).text);
    if ((uint64_t)size + others > 2 * third)
        fatal("the buffers and the test file need over two thirds of this machine's memory");
}

static void grow(char **start, size_t *size, size_t new_size)
{
    if (new_size <= *size)
        return;
    check_fits_in_memory(new_size, buffers.src_size + buffers.dst_size - *size + buffers.file_size);
    *start = *size
                 ? mremap(*start, *size, new_size, MREMAP_MAYMOVE)
                 : mmap(NULL, new_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (*start == MAP_FAILED)
        fatal_errno("cannot allocate %s", size_label(new_size).text);
    if (buffers.huge_pages)
        madvise(*start, new_size, MADV_HUGEPAGE);
    memset(*start + *size, 1, new_size - *size);
    *size = new_size;
}

void buffers_fit(size_t src_size, size_t dst_size)
{
    grow(&buffers.src, &buffers.src_size, src_size);
    grow(&buffers.dst, &buffers.dst_size, dst_size);
}

void buffers_fit_file(size_t size)
{
    static char chunk[64 << 10];
    if (size == buffers.file_size)
        return;
    check_fits_in_memory(size, buffers.src_size + buffers.dst_size);
    if (buffers.path)
        close(buffers.fd);
    memset(chunk, 'x', sizeof chunk);
    buffers.fd = memfd_create("smartcopy", 0);
    buffers.path = formatted("/proc/self/fd/%d", buffers.fd);
    for (buffers.file_size = 0; buffers.file_size < size;) {
        const size_t count = smaller(size - buffers.file_size, sizeof chunk);
        const ssize_t written = buffers.fd < 0 ? -1 : write(buffers.fd, chunk, count);
        if (written < 0)
            fatal_errno("cannot make a test file of %s in memory", size_label(size).text);
        buffers.file_size += (size_t)written;
    }
}

void buffers_open_file(const char *path)
{
    struct stat status;
    buffers.fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* a FIFO would wait */
    if (buffers.fd < 0 || fstat(buffers.fd, &status) != 0)
        fatal_errno("cannot read '%s'", path);
    if (!S_ISREG(status.st_mode) || status.st_size == 0)
        fatal("'%s' is empty, or is not a regular file", path);
    buffers.path = path;
    buffers.file_size = (size_t)status.st_size;
}

void buffers_free(void)
{
    if (buffers.src)
        munmap(buffers.src, buffers.src_size);
    if (buffers.dst)
        munmap(buffers.dst, buffers.dst_size);
    if (buffers.path)
        close(buffers.fd);
    buffers = (struct buffers){0};
}
