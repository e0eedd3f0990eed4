#!/usr/bin/env bash
# Every name and version under which a program can ask glibc for a copy or a fill leads to
# our code.
# shellcheck source=tests/tap.sh
source "$SRCDIR/tests/tap.sh"
# shellcheck source=tests/preload/preloads.sh
source "$SRCDIR/tests/preload/preloads.sh"

$CC -D_GNU_SOURCE -fno-builtin "$SRCDIR/tests/preload/copier.c" -o copier -Wl,-z,lazy -ldl

reaches_us() {
    exits 0 ./copier "$1"
    equal "$out" libc.so.6
    local now
    for now in "" 1; do
        exits 0 env LD_BIND_NOW=$now LD_PRELOAD="$MALLOC_PRELOAD:$MEMCPY_PRELOAD" ./copier "$1"
        equal "$out$err" libsmartcopy-memcpy.so
    done
}

stops_an_overflow() {
    ulimit -c 0
    exits 134 env LD_PRELOAD="$MEMCPY_PRELOAD" ./copier "$1" overflow
    matches "$err" "buffer overflow detected"
}

for name in memcpy@GLIBC_2.2.5 memcpy@GLIBC_2.14 memmove mempcpy memset __mem{cpy,move,pcpy,set}_chk; do
    check_preloaded "$name runs our code, bound lazily or at once" reaches_us "$name"
done
for name in __mem{cpy,move,pcpy,set}_chk; do
    check_preloaded "$name still stops an overflow" stops_an_overflow "$name"
done
