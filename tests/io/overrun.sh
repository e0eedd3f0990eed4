#!/usr/bin/env bash
# ASan and valgrind see a write of one byte past any kind of buffer, and nothing in correct use.
# shellcheck source=tests/arena/build.bash
. "$SRCDIR/tests/arena/build.bash"

KINDS=(alloc alloc_direct alloc_in read read_in)
SIZES=(101 $((6 << 20))) # a block from malloc, and a mapping
SOURCE=(-D_GNU_SOURCE -O2 "$SRCDIR/tests/io/overrun.c")

under_asan() {
    export ASAN_OPTIONS=exitcode=9:symbolize=0:detect_leaks=0
    need_glibc_library
    { "$CC" -fsanitize=address -xc - -o probe <<<'int main(void) {}' && ./probe; } &>/dev/null ||
        skip "$CC has no working ASan here"
    build sanitized "$CC" -fsanitize=address "${SOURCE[@]}"
    local kind size
    for size in "${SIZES[@]}"; do
        exits 0 ./sanitized "$size" 0 "${KINDS[@]}"
        for kind in "${KINDS[@]}"; do
            exits 9 ./sanitized "$size" 1 "$kind"
            matches "$err" "WRITE of size 1"
        done
    done
}
check "ASan reports a byte past a buffer" under_asan

under_valgrind() {
    need valgrind
    need_glibc_library
    build plain "$CC" "${SOURCE[@]}"
    valgrind -q --tool=none ./plain 1 0 &>/dev/null || skip "this valgrind cannot run this build"
    local size valgrind=(valgrind --error-exitcode=9 --read-inline-info=no)
    for size in "${SIZES[@]}"; do
        exits 0 "${valgrind[@]}" ./plain "$size" 0 "${KINDS[@]}"
        exits 9 "${valgrind[@]}" ./plain "$size" 1 "${KINDS[@]}"
        matches "$err" "ERROR SUMMARY: ${#KINDS[@]} errors"
    done
}
check "valgrind reports a byte past a buffer" under_valgrind
