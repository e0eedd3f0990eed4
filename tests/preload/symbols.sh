#!/usr/bin/env bash
# Every name and version under which a program can ask glibc for a copy or a fill leads to
# our code.
# shellcheck source=tests/preload/preloads.sh
source "$SRCDIR/tests/preload/preloads.sh"

$CC -D_GNU_SOURCE -fno-builtin "$SRCDIR/tests/preload/copier.c" -o copier -Wl,-z,lazy -ldl

reaches_us() {
    exits 0 ./copier "$1"
    equal "$out" libc.so.6
    local now
    for now in "" 1; do
        exits 0 env LD_BIND_NOW=$now LD_PRELOAD="$IO_PRELOAD:$MEMCPY_PRELOAD" ./copier "$1"
        equal "$out$err" libsmartcopy-memcpy.so
    done
}

stops_an_overflow() {
    ulimit -c 0
    exits 134 env LD_PRELOAD="$MEMCPY_PRELOAD" ./copier "$1" overflow
    matches "$err" "buffer overflow detected"
}

# The library may be behind ours, as one that the program links is.
leaves_a_library_its_calls() {
    $CC -w -fno-builtin -shared -fPIC -xc -o behind.so - <<<"void $1(void) { _exit(42); }"
    exits 42 env LD_PRELOAD="$MEMCPY_PRELOAD:$PWD/behind.so" ./copier "${2-$1}"
}

check_preloaded "a library behind ours keeps its memcpy" leaves_a_library_its_calls memcpy memcpy@GLIBC_2.14
for name in memset __mempcpy_chk; do
    check_preloaded "and its $name" leaves_a_library_its_calls $name
done
for name in memcpy@GLIBC_2.2.5 memcpy@GLIBC_2.14 memmove mempcpy memset __mem{cpy,move,pcpy,set}_chk; do
    check_preloaded "$name runs our code, bound lazily or at once" reaches_us "$name"
done
for name in __mem{cpy,move,pcpy,set}_chk; do
    check_preloaded "$name still stops an overflow" stops_an_overflow "$name"
done
