/* Does a little of all that any preload stands in for, in plain POSIX, for libcs.sh to build with
 * each C library. Prints how many of our preloads it has loaded. It links nothing but libc. */
#include "case.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>

enum { SIZE = 2 * MIB };

static void transfer(const char *data, char *copy)
{
    FILE *const stream = tmpfile();
    REQUIRE(stream && fwrite(data, 1, SIZE, stream) == SIZE && fseek(stream, 0, SEEK_SET) == 0);
    REQUIRE(fread(memset(copy, 0, SIZE), 1, SIZE, stream) == SIZE && !memcmp(copy, data, SIZE));
    const int fd = fileno(stream);
    REQUIRE(pread(fd, memset(copy, 0, SIZE), SIZE, 0) == SIZE && !memcmp(copy, data, SIZE));
    REQUIRE(lseek(fd, 0, SEEK_SET) == 0 && readv(fd, &(struct iovec){copy, PAGE}, 1) == PAGE);
    REQUIRE(read(fd, copy + PAGE, SIZE) == SIZE - PAGE && !memcmp(copy, data, SIZE));
    REQUIRE(fclose(stream) == 0 && read(fd, copy, SIZE) == -1 && errno == EBADF);

    int ends[2];
    REQUIRE(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) == 0 && write(ends[1], data, 30000) == 30000);
    REQUIRE(recv(ends[0], memset(copy, 0, SIZE), SIZE, 0) == 30000 && !memcmp(copy, data, 30000));
    REQUIRE(syscall(SYS_getpid) == getpid() && syscall(SYS_close, -1L) == -1 && errno == EBADF);
}

static int count_preloads(void)
{
    FILE *const maps = fopen("/proc/self/maps", "r");
    REQUIRE(maps);
    int count = 0;
    for (char line[PAGE]; fgets(line, sizeof line, maps);)
        count += strstr(line, " r-xp ") && strstr(line, "/libsmartcopy-");
    fclose(maps);
    return count;
}

int main(void)
{
    static char data[SIZE], memory[SIZE + 2 * PAGE] __attribute__((aligned(PAGE)));
    for (size_t i = 0; i < SIZE; i++)
        data[i] = (char)(i % 251);
    for (size_t size = 1; size <= SIZE; size *= 3) {
        memmove(memory + 16, memcpy(memory, data, size), size);
        REQUIRE(memcmp(memory + 16, data, size) == 0);
    }
    transfer(data, memory + 8);
    printf("%d\n", count_preloads());
    return 0;
}
