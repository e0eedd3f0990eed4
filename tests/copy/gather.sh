#!/usr/bin/env bash
# smartcopy_gather with every kernel, and as the checkers see it from a user's program.
# shellcheck source=tests/tap.sh
. "$SRCDIR/tests/tap.sh"

# Joins three blocks of 5 bytes. Its argument is the size that it claims for the last.
cat >user.c <<'END'
#include <smartcopy.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(int argc, char **argv)
{
    for (size_t i = 0; argc == 1 && smartcopy_kernel_list(i); i++)
        puts(smartcopy_kernel_list(i));
    if (argc == 1)
        return 0;
    char *const line = malloc(200);
    struct iovec pieces[] = {{strdup("one "), 4}, {strdup("two "), 4}, {strdup("four"), atoi(argv[1])}};
    const size_t size = smartcopy_gather(line, 200, pieces, 3);
    printf("%s %zu\n", line, size);
    for (int i = 0; i < 3; i++)
        free(pieces[i].iov_base);
    free(line);
}
END

build() {
    need "$1"
    need_plain_library
    "$@" -O1 -I"$SRCDIR/include" user.c -o user -L"$LIBS" -lsmartcopy -Wl,-rpath,"$LIBS"
}

every_kernel() {
    [[ -x $BUILDDIR/tests/copy/gather_test ]] || skip "configure found no cmocka"
    build cc
    local kernel kernels
    kernels=$(./user)
    for kernel in ${kernels:?}; do
        SMARTCOPY_TUNABLES=kernel=$kernel "$BUILDDIR/tests/copy/gather_test"
    done
}
check "every kernel passes the unit test" every_kernel

# checked REPORT WRAPPER COMPILER...: clean when right, and REPORT for a byte past a piece.
checked() {
    local report=$1 run=(setarch -R)
    [[ $2 == - ]] || { need "$2" && run=("$2" -q --error-exitcode=9); }
    build "${@:3}"
    export {A,M,T}SAN_OPTIONS=exitcode=9:symbolize=0
    exits 0 "${run[@]}" ./user 5
    equal "$out$err" "one two four 13"
    [[ $report ]] || return 0
    exits 9 "${run[@]}" ./user 6
    matches "$err" "$report"
}
check "ASan reports an overrun, and nothing else" checked "READ of size 6" - gcc -fsanitize=address
check "so does valgrind" checked "Invalid read of size [12]" valgrind gcc
check "MSan knows that the result is written" checked "" - clang -fsanitize=memory
check "TSan reports nothing" checked "" - clang -fsanitize=thread
