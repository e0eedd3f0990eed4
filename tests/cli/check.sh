#!/usr/bin/env bash
# smartcopy check on whatever machine this is. Nothing here assumes that it has the cliff or lacks
# it, or that it is quiet. sweep_test.c holds the sweep to exact results on a modelled clock.
# shellcheck source=tests/tap.sh
. "$SRCDIR/tests/tap.sh"
# shellcheck source=tests/cli/report.sh
. "$SRCDIR/tests/cli/report.sh"

# The name is awkward for JSON, XML and the terminal alike.
peer=$'./s<&"\033.so:slow_copy'
$CC -O2 -shared -fPIC -o "${peer%:*}" "$SRCDIR/tests/cli/peers.c"

# A run takes seconds, so most tests share one.
out=$("$SMARTCOPY" check --json --svg map.svg --peer "$peer" 2>&1)
status=$?

check "the exit status is the verdict's" holds "{clear: 0, cliff: 1, noisy: 3}[.verdict] == $status"
check "a slow peer's window is found, or else the run is called noisy" holds '.verdict != "clear"
    and (.routines[-1] | .noisy or any(.windows[]; .first == 3001 and .last == 3009
        and .size_min >= 1024 and .size_max <= 65536 and .depth >= 4))'
check "the JSON holds the CPU and every sample" holds '
    keys == ["cpu", "cpu_table", "malloc", "routines", "verdict", "version"] and .cpu.family >= 0
    and ([.routines[].role] - ["rep_movsb"]) == ["libc", "smartcopy", "read", "peer"]
    and .routines[-1].name == "s<&\"\u001b.so:slow_copy"
    and all(.routines[].samples[] | .best_ns, .last_ns, .tries; length == 4096 and min > 0)'
check "the JSON holds no name of host, user or folder" holds '
    all(del(.cpu) | .. | strings; test("^([0-9.]+|cliff|clear|noisy|agrees|untested|cliff_unseen"
        + "|misses_(cliff|window)|rep_movsb|libc|smartcopy|read|read..|peer|[^/]*:slow_copy)$"))'

heat_map() {
    need xmllint
    matches "$(xmllint --xpath 'string(/*)' map.svg)" \
        'over 16x.*distance d = \(dst - src\) mod 4096.*size of the copy.*s<&".*:slow_copy'
}
check "the SVG has axes and a legend, and keeps names as text" heat_map

text() {
    local -A verdicts=([0]="Clear:" [1]="Affected:" [3]="Too noisy to tell:")
    status=0
    out=$(hurried check 2>&1) || status=$?
    matches "$out" '^Time of a copy.*\. under 2x +: 2-4x'
    matches "$out" ' 256 B [.:+#@?]{32}  [.:+#@?]{36}|too noisy or too slow'
    matches "$out" 'read\(\) into it takes [0-9.]+ times as long.*CPU table +lists (the|no) cliff'
    matches "$out" $'\n'"${verdicts[$status]}"
    lacks "$out" $'\033'
}
check "the text reads without colour, and ends with the verdict" text
check "a fifth peer is refused" refused 'at most 4' check --peer="$peer"{,,,,}
