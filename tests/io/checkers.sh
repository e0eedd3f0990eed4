#!/usr/bin/env bash
# The buffers, the readers and the parallel functions, as the checkers see them from a user's program.
# shellcheck source=tests/user.bash
. "$SRCDIR/tests/user.bash"

KINDS=(alloc alloc_direct alloc_in read read_in parallel)
SIZES=(101 $((4 << 20))) # a block from malloc; and a mapping, on two threads

# is_clean TOOL COMPILER
is_clean() {
    local size
    build_for "$@" -O1 -D_GNU_SOURCE "$SRCDIR/tests/io/user.c"
    for size in "${SIZES[@]}"; do
        exits 0 "${watched[@]}" "$size" 0 "${KINDS[@]}"
    done
}
check "MSan knows that what was read is written" is_clean memory clang
check "TSan reports nothing" is_clean thread clang

under_asan() {
    local kind size
    is_clean address gcc
    for size in "${SIZES[@]}"; do
        for kind in "${KINDS[@]}"; do
            exits 9 "${watched[@]}" "$size" 1 "$kind"
            matches "$err" "WRITE of size"
        done
    done
}
check "ASan reports a byte past a buffer, and nothing else" under_asan

under_valgrind() {
    is_clean valgrind gcc
    exits 9 "${watched[@]}" "${SIZES[1]}" 1 "${KINDS[@]}"
    matches "$err" "ERROR SUMMARY: ${#KINDS[@]} errors"
}
check "so does valgrind" under_valgrind
