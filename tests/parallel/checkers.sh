#!/usr/bin/env bash
# The parallel copy and read, as the checkers see them from a user's program.
# shellcheck source=tests/tap.sh
. "$SRCDIR/tests/tap.sh"

# Reads a file and copies it. With an argument, the copy is one byte too long.
cat >user.c <<'END'
#include <fcntl.h>
#include <smartcopy/io.h>
#include <stdlib.h>
int main(int argc, char **argv)
{
    const size_t size = 7 << 20;
    char *const loaded = malloc(size + 1), *const copy = malloc(size);
    if (smartcopy_parallel_read(open("data", O_RDONLY), loaded, size + 1, 0, 2) != (ssize_t)size)
        return 1;
    smartcopy_parallel_copy(copy, loaded, size + (argc > 1), 2);
    for (size_t i = 0; i < size; i += 4096)
        if (copy[i] != 'x')
            return 2;
    free(loaded);
    free(copy);
}
END
head -c 7M /dev/zero | tr '\0' x >data

# checked REPORT WRAPPER COMPILER...: clean when right, and REPORT for the overrun.
checked() {
    local report=$1 run=(setarch -R)
    [[ $2 == - ]] || { need "$2" && run=("$2" -q --error-exitcode=9); }
    need "$3"
    need_plain_library
    "${@:3}" -O1 -I"$SRCDIR/include" user.c -o user -L"$LIBS" -lsmartcopy -Wl,-rpath,"$LIBS"
    export {A,M,T}SAN_OPTIONS=exitcode=9:symbolize=0
    exits 0 "${run[@]}" ./user
    equal "$err" ""
    [[ $report ]] || return 0
    exits 9 "${run[@]}" ./user overrun
    matches "$err" "$report"
}
check "ASan reports an overrun, and nothing else" checked "WRITE of size" - gcc -fsanitize=address
check "so does valgrind" checked "Invalid write" valgrind gcc
check "MSan knows that the result is written" checked "" - clang -fsanitize=memory
check "TSan reports nothing" checked "" - clang -fsanitize=thread
