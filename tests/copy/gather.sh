#!/usr/bin/env bash
# smartcopy_gather with every kernel, and as the checkers see it from a user's program.
# shellcheck source=tests/user.bash
. "$SRCDIR/tests/user.bash"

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
    struct iovec pieces[] = {{strdup("one "), 4}, {strdup("two "), 4}, {strdup("four"), strtoul(argv[1], 0, 10)}};
    const size_t size = smartcopy_gather(line, 200, pieces, 3);
    printf("%s %zu\n", line, size);
    for (int i = 0; i < 3; i++)
        free(pieces[i].iov_base);
    free(line);
}
END

every_kernel() {
    [[ -x $BUILDDIR/tests/copy/gather_test ]] || skip "configure found no cmocka"
    build user "$CC" user.c
    local kernel kernels
    kernels=$(./user)
    for kernel in ${kernels:?}; do
        SMARTCOPY_TUNABLES=kernel=$kernel "$BUILDDIR/tests/copy/gather_test"
    done
}
check "every kernel passes the unit test" every_kernel

# checked TOOL COMPILER [REPORT]: clean when right, and REPORT for a byte past a piece.
checked() {
    build_for "$1" "$2" -O1 user.c
    VALGRIND_OPTS=-q exits 0 "${watched[@]}" 5
    equal "$out$err" "one two four 13"
    [[ ${3-} ]] || return 0
    exits 9 "${watched[@]}" 6
    matches "$err" "$3"
}
check "ASan reports an overrun, and nothing else" checked address gcc "READ of size 6"
check "so does valgrind" checked valgrind gcc "Invalid read of size [12]"
check "MSan knows that the result is written" checked memory clang
check "TSan reports nothing" checked thread clang
