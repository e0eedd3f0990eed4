/* Allocates, fills and frees a frame of 24 MiB, over and over. Left alone, glibc learns to keep a
 * block of up to 32 MiB in its heap; any fixed setting stops it from learning. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIZE = 24 << 20, FRAMES = 60 };

int main(void)
{
    long sum = 0;
    for (int i = 0; i < FRAMES; i++) {
        char *const frame = malloc(SIZE);
        if (!frame)
            err(1, "frame");
        memset(frame, i, SIZE);
        sum += frame[i];
        free(frame);
    }
    printf("%ld\n", sum);
    return 0;
}
