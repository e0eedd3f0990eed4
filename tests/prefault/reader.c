/* Usage: reader CALL FILE OFFSET. Asks for 8 MiB from FILE, into fresh memory. Prints the bytes
 * that came, errno, a sum of them, and the KiB that became resident. */
#include "tests/base/memory.h"

#include <errno.h>
#include <fcntl.h>

enum { SIZE = 8 << 20 };

/* With a size that the compiler knows, so that a fortified build calls the _chk forms. */
static _Alignas(PAGE_BYTES) char buffer[SIZE];
static volatile size_t size = SIZE;

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    const char *const call = argv[1];
    const off_t offset = strtol(argv[3], NULL, 10);
    const int fd = open(argv[2], strcmp(call, "write-only") == 0 ? O_WRONLY : O_RDONLY);
    FILE *const stream =
        strcmp(call, "fread-memory") == 0 ? fmemopen(argv[2], 1, "r") : fdopen(fd, "r");
    if (!strstr(call, "pread"))
        lseek(fd, offset, SEEK_SET);
    if (strcmp(call, "fread-after-getc") == 0)
        getc(stream);

    if (strcmp(call, "read-warm") == 0)
        memset(buffer, 1, size);

    errno = 0;
    ssize_t got;
    if (strcmp(call, "pread") == 0)
        got = pread(fd, buffer, size, offset);
    else if (strcmp(call, "pread64") == 0)
        got = pread64(fd, buffer, size, offset);
    else if (strcmp(call, "fread_unlocked") == 0)
        got = (ssize_t)(8 * fread_unlocked(buffer, 8, size / 8, stream));
    else if (strstr(call, "fread"))
        got = (ssize_t)fread(buffer, 1, size, stream);
    else
        got = read(fd, buffer, size);
    const int error = errno;

    unsigned sum = 0;
    for (ssize_t i = 0; i < got; i += 61)
        sum = 31 * sum + (unsigned char)buffer[i];
    printf("%zd %d %u %zu\n", got, error, sum, resident_bytes(buffer, SIZE) / KIB);
    return 0;
}
