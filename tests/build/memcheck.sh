#!/usr/bin/env bash
# Each subcommand under memcheck, briefly. `make check-valgrind` runs this after the unit tests.
# shellcheck source=tests/tap.sh
. "$SRCDIR/tests/tap.sh"
read -ra memcheck <<<"${MEMCHECK:?}"

mkdir mock
ln -s "$SRCDIR/tests/cli/mock-perf" mock/perf
export PATH=$PWD/mock:$PATH MACHINE=odd

# is_clean ARG...: 1 and 3 are verdicts, 2 is the command's failure, and 9 is memcheck's.
is_clean() {
    local status=0
    "${memcheck[@]}" "$SMARTCOPY" "$@" >result || status=$?
    matches "$status" '^[013]$'
    [[ -s result ]]
}

check "info" is_clean info
check "check" is_clean check --json --svg map.svg
check "bench" is_clean bench distances read move edge ring --quick --size 2113 --ring 1M \
    --rounds 1 --svg chart.svg
check "bench of one routine" is_clean bench --routine smartcopy --size 64K --count 3
check "perf-stat" is_clean perf-stat --rounds 1 --duration 1ms
check "status" is_clean status $$
[[ $(uname -m) != x86_64 ]] || check "tune" is_clean tune
if [[ -f $LIBS/libsmartcopy-profile.so ]]; then
    check "run" is_clean run --explain sh
    check "profile" is_clean profile --save sizes -- sort "$SRCDIR/LICENSE"
    check "bench of a saved profile" is_clean bench --quick --rounds 1 --sizes sizes
fi
