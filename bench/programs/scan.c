/* Usage: scan malloc|read_file|mmap FILE. Loads a file in that way, and counts its lines.
 * docs/reading-files.md says how to build and time it. */
#include <smartcopy/io.h>

#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *load(const char *way, const char *path, size_t *size)
{
    if (strcmp(way, "read_file") == 0)
        return smartcopy_read_file(path, size);
    const int fd = open(path, O_RDONLY);
    if (fd < 0)
        return NULL;
    *size = (size_t)lseek(fd, 0, SEEK_END);
    if (strcmp(way, "mmap") == 0) {
        const char *const text = mmap(NULL, *size, PROT_READ, MAP_PRIVATE, fd, 0);
        return text == MAP_FAILED ? NULL : text;
    }
    char *const text = malloc(*size);
    if (!text || pread(fd, text, *size, 0) != (ssize_t)*size)
        err(1, "%s", path);
    return text;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(2, "usage: scan malloc|read_file|mmap FILE");
    size_t size, lines = 0;
    const char *const text = load(argv[1], argv[2], &size);
    if (!text)
        err(1, "%s", argv[2]);
    for (const char *at = text; (at = memchr(at, '\n', size - (size_t)(at - text))); at++)
        lines++;
    printf("%zu lines\n", lines); /* NOLINT(clang-analyzer-unix.Malloc): exit frees it */
    return 0;
}
