#!/usr/bin/env bash
# smartcopy perf-stat: the real perf for its form, and a mock for counters that may be absent here.
# shellcheck source=tests/tap.sh
. "$SRCDIR/tests/tap.sh"
# shellcheck source=tests/cli/report.sh
. "$SRCDIR/tests/cli/report.sh"

brief=(--rounds 1 --duration 1ms)

use_mock() {
    mkdir -p mock
    ln -sf "$SRCDIR/tests/cli/mock-perf" mock/perf
    export PATH=$PWD/mock:$PATH MACHINE=$1
}

real_perf() {
    need perf
    perf --version || skip "this perf does not run on this kernel"
    exits 0 "$SMARTCOPY" perf-stat "${brief[@]}"
    matches "$out" 'time +task-clock +cycles +instructions +L1-dcache-loads +L1-dcache-prefetches'
    matches "$out" '2113 B at d = 1.*4096 B.*524287 B at d = 15.*read\(\) of 64 MiB'
    local time='[0-9.]+ [num]?s' count='~?[0-9.e-]*[1-9][0-9.e-]*( [kMG])?'
    local gap='not (supported|permitted|counted)'
    equal "$(grep -cE "^ (libc|smartcopy) +$time +(~?$time|-)( +($count|$gap)){4}$" <<<"$out")" 18
    equal "$(grep -cE '^ ratio( +([0-9.e-]+x|-)){6}$' <<<"$out")" 9
    fits_100_columns
}
check "the real perf gives one table, with a count or a reason in each cell" real_perf

# shows MACHINE LIBC_COUNTS RATIOS NOTES: each case has such lines, and the notes end the text.
shows() {
    use_mock "$1"
    exits 0 "$SMARTCOPY" perf-stat "${brief[@]}"
    equal "$(grep -cE "^ libc +[0-9.]+ [num]?s +$2\$" <<<"$out")" 9
    equal "$(grep -cE "^ ratio +[0-9.e-]+x$3\$" <<<"$out")" 9
    matches "$out" "$4"
}
check "scaled, zero, uncounted and unknown events are each shown as such" \
    shows odd '900 ns +~900 +not counted +not counted +not supported' '( +3.00x){2}( +-){3}' \
    'not counted: .*nmi_watchdog.*not supported: .*virtual PMU.*~: perf had to share'
check "without permission it shows the times, and how to get the rest" \
    shows locked '-( +not permitted){4}' '( +-){5}' 'not permitted: .*perf_event_paranoid=1'

user_space_only() {
    use_mock user
    exits 0 "$SMARTCOPY" perf-stat "${brief[@]}" --json
    holds '.cases[:7] | all(.libc.cycles.per_call == 900 and .libc.cycles.user_only
        and [.ratio[]][1:] == [3, 3, 3, 3, 3] and .ratio.ns > 0)'
    holds '.cases[7:] | length == 2 and all(.libc.cycles.state == "not permitted"
        and .libc.cycles.per_call == null and .ratio.cycles == null and .ratio["task-clock"] == 3)'
}
check "counts are for one call, and a read() gets none that leaves out Linux's part" user_space_only

no_perf() {
    PATH=/nonexistent refused 'perf is not on PATH.*linux-perf' perf-stat
    use_mock broken
    refused 'perf stat failed: WARNING: perf not found for kernel' perf-stat
    use_mock killing
    refused 'perf stat failed: it printed nothing' perf-stat
}
check "a perf that is absent or broken is an error" no_perf
