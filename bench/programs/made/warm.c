/* Reads, copies and clears the same buffers over and over. They are as small as what is prefaulted
 * by default, which is where looking for absent pages costs most. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { SIZE = 1 << 20, BUFFERS = 4, ROUNDS = 600 };

/* On a page, so that there is no cliff to be saved from. */
static _Alignas(4096) char inputs[BUFFERS][SIZE], outputs[BUFFERS][SIZE];

int main(void)
{
    const int fd = open("blob", O_RDONLY);
    long sum = 0;
    for (int round = 0; round < ROUNDS; round++) {
        char *const input = inputs[round % BUFFERS], *const output = outputs[round % BUFFERS];
        if (pread(fd, input, SIZE, round % BUFFERS * SIZE) != SIZE)
            err(1, "blob");
        memcpy(output, input, SIZE);
        sum += output[round];
        memset(output, round, SIZE);
        sum += output[round];
    }
    printf("%ld\n", sum);
    return 0;
}
