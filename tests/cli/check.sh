#!/usr/bin/env bash
# smartcopy check on whatever machine this is. Nothing here assumes that it has the cliff or lacks
# it, or that it is quiet. sweep_test.c holds the sweep to exact results on a modelled clock.
# shellcheck source=tests/tap.sh
. "$SRCDIR/tests/tap.sh"

# The name is awkward for JSON, XML and the terminal alike.
peer=$'./s<&"\033.so'

# A run takes seconds, so the tests share two.
$CC -O2 -shared -fPIC -o "$peer" "$SRCDIR/tests/cli/check_peer.c"
"$SMARTCOPY" check --json --svg map.svg --peer "$peer:slow_copy" >peer.json 2>peer.err
peer_status=$?
"$SMARTCOPY" check >plain.txt 2>plain.err
plain_status=$?

a_slow_peer_is_never_cleared() {
    need jq
    local window
    window=$(jq -c '.routines[-1].windows[] | select(.first <= 3005 and .last >= 3005) |
        [.first, .last, .size_min >= 1024, .size_max <= 65536, .depth >= 4]' peer.json)
    if [[ $(jq '.routines[-1].noisy' peer.json) == true && -z $window ]]; then
        matches "$peer_status $(jq -r .verdict peer.json)" '^(1 cliff|3 noisy)$'
    else
        equal "$peer_status $(jq -r .verdict peer.json) $window" \
            "1 cliff [3001,3009,true,true,true]"
    fi
}

json_holds_the_cpu_and_every_sample() {
    need jq
    equal "$(<peer.err)" ""
    equal "$(jq -c keys peer.json)" '["cpu","cpu_table","malloc","routines","verdict","version"]'
    equal "$(jq -r '.cpu.family | type' peer.json)" number
    matches "$(jq -r '[.routines[].role] | join(" ")' peer.json)" \
        '^(rep_movsb )?libc smartcopy read peer$'
    equal "$(jq -r '.routines[-1].name' peer.json)" "${peer#./}:slow_copy"
    equal "$(jq '[.routines[].samples[] | .best_ns, .last_ns, .tries] |
        all(length == 4096 and min > 0)' peer.json)" true
}

json_holds_no_name_of_host_user_or_folder() {
    need jq
    local known='[0-9.]+|cliff|clear|noisy|agrees|untested|misses_(cliff|window)|cliff_unseen'
    known+='|rep_movsb|libc|smartcopy|read(\(\))?|peer|[^/]*:slow_copy'
    equal "$(jq -r 'del(.cpu) | .. | strings' peer.json | grep -Evx "$known" || true)" ""
}

svg_has_axes_and_a_legend_and_keeps_names_as_text() {
    local label
    for label in 'distance d = (dst - src) mod 4096' 'size of the copy' 'over 16x' :slow_copy; do
        grep -qF "$label" map.svg || fail "no '$label' in the SVG"
    done
    lacks "$(<map.svg)" $'s<&|\033'
    need rsvg-convert
    rsvg-convert map.svg >map.png
}

exit_status_matches_the_printed_verdict() {
    local -A verdicts=([0]="Clear:" [1]="Affected:" [3]="Too noisy to tell:")
    equal "$(<plain.err)" ""
    matches "$(<plain.txt)" $'\n'"${verdicts[$plain_status]}"
    matches "$(<plain.txt)" "CPU table +lists (the|no) cliff"
    matches "$(<plain.txt)" "read\(\) into it takes [0-9.]+ times as long"
}

heat_map_reads_without_colour() {
    lacks "$(<plain.txt)" $'\033'
    matches "$(<plain.txt)" '\. under 2x +: 2-4x'
    grep -Eq '^ +256 B [.:+#@?]{32}  [.:+#@?]{36}$' plain.txt ||
        matches "$(<plain.txt)" 'too noisy or too slow'
}

refuses_wrong_calls() {
    exits 2 "$SMARTCOPY" check --peer "$peer:absent"
    matches "$err" absent
    exits 2 "$SMARTCOPY" check --svg no/such/folder.svg
    matches "$err" no/such/folder.svg
    exits 2 "$SMARTCOPY" check now
    matches "$err" now
    local one=(--peer "$peer:slow_copy")
    exits 2 "$SMARTCOPY" check "${one[@]}" "${one[@]}" "${one[@]}" "${one[@]}" "${one[@]}"
    matches "$err" "at most 4"
    equal "$out" ""
}

help_lists_the_exit_statuses() {
    exits 0 "$SMARTCOPY" check --help
    matches "$out" "3  the machine was too noisy"
}

check "a slow peer's window is found, or else the run is called noisy" a_slow_peer_is_never_cleared
check "the JSON holds the CPU and every sample" json_holds_the_cpu_and_every_sample
check "the JSON holds no name of host, user or folder" json_holds_no_name_of_host_user_or_folder
check "the SVG has axes and a legend, and keeps names as text" \
    svg_has_axes_and_a_legend_and_keeps_names_as_text
check "the exit status matches the printed verdict" exit_status_matches_the_printed_verdict
check "the heat map reads without colour" heat_map_reads_without_colour
check "refuses wrong calls" refuses_wrong_calls
check "--help lists the exit statuses" help_lists_the_exit_statuses
