/* Copies 1 MiB at distance 16, and needs nothing that an old glibc lacks. */
#include <string.h>

enum { MIB = 1 << 20 };

static _Alignas(4096) char from[MIB], to[2 * MIB];

int main(void)
{
    memcpy(to + 16, from, MIB);
    return 0;
}
