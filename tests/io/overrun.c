/* Usage: overrun SIZE BEYOND KIND... Writes the byte that lies BEYOND the last of each buffer. */
#include <smartcopy/io.h>

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void write_to(const char *kind, size_t size, size_t beyond)
{
    smartcopy_arena arena = SMARTCOPY_ARENA_INIT;
    const bool in_arena = strstr(kind, "_in");
    char *buffer;
    if (strstr(kind, "read")) {
        const int fd = memfd_create("zeros", 0);
        if (ftruncate(fd, (off_t)size) != 0)
            exit(2);
        buffer = in_arena ? smartcopy_read_fd_in(&arena, fd, size, NULL)
                          : smartcopy_read_fd(fd, size, NULL);
        size += SMARTCOPY_IO_PADDING;
    } else {
        buffer = in_arena                 ? smartcopy_io_alloc_in(&arena, size, 0)
                 : strstr(kind, "direct") ? smartcopy_io_alloc_direct(size)
                                          : smartcopy_io_alloc(size, 0);
    }
    ((volatile char *)buffer)[size - 1 + beyond] = 1;
    if (!in_arena)
        smartcopy_io_free(buffer);
    smartcopy_arena_destroy(&arena);
}

int main(int argc, char **argv)
{
    for (int i = 3; i < argc; i++)
        write_to(argv[i], strtoul(argv[1], NULL, 10), strtoul(argv[2], NULL, 10));
    return 0;
}
