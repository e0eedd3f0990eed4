/* Usage: reader CALL FILE OFFSET. Asks for 64 MiB from FILE, into fresh memory. Prints the bytes
 * that came, errno, a sum of them, and the KiB that became resident. */
#include "tests/base/memory.h"

#include <errno.h>
#include <fcntl.h>

enum { SIZE = 64 << 20 };

/* With a size that the compiler knows, so that a fortified build calls the _chk forms. */
static _Alignas(PAGE_BYTES) char buffer[SIZE];
static volatile size_t size = SIZE;

/* 160 reads of 1 MiB into one place, then one into each further MiB. With `to_end`, each of those
 * is followed by a read that finds the end. */
static ssize_t read_warm_then_fresh(int fd, bool to_end)
{
    for (int round = 0; round < 160; round++)
        if (pread(fd, buffer, MIB, 0) < 0)
            return -1;
    for (size_t at = MIB; at < SIZE; at += MIB)
        if (pread(fd, buffer + at, MIB, 0) < 0 || (to_end && pread(fd, buffer, MIB, SIZE) != 0))
            return -1;
    return SIZE;
}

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

    errno = 0;
    ssize_t got;
    if (strcmp(call, "pread") == 0)
        got = pread(fd, buffer, size, offset);
    else if (strcmp(call, "pread64") == 0)
        got = pread64(fd, buffer, size, offset);
    else if (strcmp(call, "fread_unlocked") == 0)
        got = (ssize_t)(8 * fread_unlocked(buffer, 8, size / 8, stream));
    else if (strstr(call, "warm-then-fresh"))
        got = read_warm_then_fresh(fd, strstr(call, "to-end"));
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
