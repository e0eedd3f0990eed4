/* Usage: user SIZE BEYOND KIND... Makes a buffer of each kind, looks at what was read into it, and
 * writes the byte that lies BEYOND its last. */
#include <smartcopy/io.h>

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void use(const char *kind, size_t size, size_t beyond)
{
    smartcopy_arena arena = SMARTCOPY_ARENA_INIT;
    const bool in_arena = strstr(kind, "_in");
    const int fd = memfd_create("zeros", 0);
    if (ftruncate(fd, (off_t)size) != 0)
        exit(2);
    char *buffer;
    if (strstr(kind, "read")) {
        buffer = in_arena ? smartcopy_read_fd_in(&arena, fd, size, &size)
                          : smartcopy_read_fd(fd, size, &size);
        size += SMARTCOPY_IO_PADDING;
    } else {
        buffer = in_arena                 ? smartcopy_io_alloc_in(&arena, size, 0)
                 : strstr(kind, "direct") ? smartcopy_io_alloc_direct(size)
                                          : smartcopy_io_alloc(size, 0);
    }
    if (strstr(kind, "parallel")) {
        char *const loaded = malloc(size + beyond);
        smartcopy_parallel_read(fd, loaded, size, 0, 2);
        smartcopy_parallel_copy(buffer, loaded, size + beyond, 2);
        free(loaded);
        beyond = 0;
    }
    if (!strstr(kind, "alloc") && (buffer[0] || buffer[size - 1]))
        exit(3);
    ((volatile char *)buffer)[size - 1 + beyond] = 1;
    if (!in_arena)
        smartcopy_io_free(buffer);
    smartcopy_arena_destroy(&arena);
}

int main(int argc, char **argv)
{
    for (int i = 3; i < argc; i++)
        use(argv[i], strtoul(argv[1], NULL, 10), strtoul(argv[2], NULL, 10));
    return 0;
}
