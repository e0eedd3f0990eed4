#!/usr/bin/env bash
# The buffers, the readers and the parallel functions, as the checkers see them from a user's program.
# shellcheck source=tests/tap.sh
. "$SRCDIR/tests/tap.sh"

KINDS=(alloc alloc_direct alloc_in read read_in parallel)
SIZES=(101 $((4 << 20))) # a block from malloc; and a mapping, on two threads
export {A,M,T}SAN_OPTIONS=exitcode=9:symbolize=0

# is_clean WRAPPER COMPILER...
is_clean() {
    local size
    read -ra run <<<"$1"
    need "${run[0]}" "$2"
    need_plain_library
    "${@:2}" -O1 -D_GNU_SOURCE -I"$SRCDIR/include" "$SRCDIR/tests/io/user.c" -o user \
        -L"$LIBS" -lsmartcopy -Wl,-rpath,"$LIBS"
    for size in "${SIZES[@]}"; do
        exits 0 "${run[@]}" ./user "$size" 0 "${KINDS[@]}"
    done
}
check "MSan knows that what was read is written" is_clean 'setarch -R' clang -fsanitize=memory
check "TSan reports nothing" is_clean 'setarch -R' clang -fsanitize=thread

under_asan() {
    local kind size
    is_clean 'setarch -R' gcc -fsanitize=address
    for size in "${SIZES[@]}"; do
        for kind in "${KINDS[@]}"; do
            exits 9 "${run[@]}" ./user "$size" 1 "$kind"
            matches "$err" "WRITE of size"
        done
    done
}
check "ASan reports a byte past a buffer, and nothing else" under_asan

under_valgrind() {
    is_clean 'valgrind --error-exitcode=9 --read-inline-info=no' gcc
    exits 9 "${run[@]}" ./user "${SIZES[1]}" 1 "${KINDS[@]}"
    matches "$err" "ERROR SUMMARY: ${#KINDS[@]} errors"
}
check "so does valgrind" under_valgrind
