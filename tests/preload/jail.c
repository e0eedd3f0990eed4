/* `jail only|not NUMBER... PROGRAM [ARG...]` runs the program under a filter that allows only the
 * system calls with those numbers, or all others. */
#include "jail.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/prctl.h>

int main(int argc, char **argv)
{
    unsigned calls[JAIL_MAX_CALLS];
    size_t count = 0;
    REQUIRE(argc > 2);
    char **word = argv + 2;
    while (word[1] && isdigit((unsigned char)**word) && count < JAIL_MAX_CALLS)
        calls[count++] = (unsigned)strtoul(*word++, NULL, 10);
    const struct sock_fprog *const filter = jail_of(strcmp(argv[1], "only") == 0, calls, count);
    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0);
    REQUIRE(prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER, filter) == 0);
    execvp(*word, word);
    fail(__FILE__, __LINE__, "execvp");
}
