/* Asks for 1 GiB where there is far less to read: the tails of a file, of up to 10 MiB. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { ROOM = 1 << 30, TAIL_MAX = 10 << 20, ROUNDS = 5 };

int main(void)
{
    const int fd = open("blob", O_RDONLY);
    long total = 0;
    for (int round = 0; round < ROUNDS; round++)
        for (off_t tail = TAIL_MAX; tail > 0; tail /= 4) {
            char *const buffer = malloc(ROOM);
            if (!buffer || lseek(fd, -tail, SEEK_END) < 0 || read(fd, buffer, ROOM) != tail)
                err(1, "blob");
            total += buffer[0];
            free(buffer);
        }
    printf("%ld\n", total);
    return 0;
}
