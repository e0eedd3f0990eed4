/* `drain FUNCTION SOURCE PAGE_OFFSET SIZE TIMES [ROOM]` reads SIZE bytes that many times, to that
 * offset in a page, for strace to watch. SOURCE is a path, or pipe:N or socket:N, which is given N
 * bytes before each read. It is read as descriptor 9. ROOM is for the _chk forms. */
#include "calls.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/socket.h>

enum { FD = 9 };

int main(int argc, char **argv)
{
    static char memory[8 * MIB + PAGE] __attribute__((aligned(PAGE)));
    REQUIRE(argc >= 6);
    struct call call = {.fd = FD, .buffer = memory + strtoul(argv[3], NULL, 0), .item = 1};
    call.size = strtoul(argv[4], NULL, 0);
    call.room = argc > 6 ? strtoul(argv[6], NULL, 0) : call.size;
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (strcmp(argv[1], functions[i].name) == 0)
            call.function = &functions[i];
    REQUIRE(call.function && call.size <= 8 * MIB);

    int ends[2];
    const char *const refill = strchr(argv[2], ':');
    if (!refill)
        ends[0] = open(argv[2], O_RDONLY);
    else
        REQUIRE((*argv[2] == 'p' ? pipe(ends) : socketpair(AF_UNIX, SOCK_STREAM, 0, ends)) == 0);
    REQUIRE(dup2(ends[0], FD) == FD && (call.stream = fdopen(FD, "r")));

    long total = 0;
    for (unsigned long left = strtoul(argv[5], NULL, 0); left; left--) {
        REQUIRE(!refill || write(ends[1], memory, strtoul(refill + 1, NULL, 0)) > 0);
        total += perform(RTLD_DEFAULT, &call);
        call.offset = total;
    }
    printf("%ld\n", total);
    return 0;
}
