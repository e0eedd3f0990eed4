#!/usr/bin/env bash
# smartcopy tune on whatever machine this is: the form of its answer, and not its timings.
# shellcheck source=tests/tap.sh
. "$SRCDIR/tests/tap.sh"
# shellcheck source=tests/cli/report.sh
. "$SRCDIR/tests/cli/report.sh"

line_form='cpu=[A-Za-z0-9]*-[0-9]+-[0-9]+(:[a-z_]+=[A-Za-z0-9]+)*$'

environment_file() {
    need_x86_64
    SMARTCOPY_TUNABLES=lanes_min=3K:prefault_min=1M exits 0 hurried tune
    equal "$err" ''
    matches "$out" 'size +warm: prefetch +rep_movsb +stream.*that is set now played no part'
    local line gain='Gain +none'
    line=$(grep -v '^#' <<<"$out")
    matches "$line" "^SMARTCOPY_TUNABLES=$line_form"
    lacks "$line" 'lanes_min|prefault_min'
    [[ ! $line =~ :(kernel|rep_movsb|stream|prefetch) ]] || gain='Gain +[0-9.]+ over the defaults'
    matches "$out" "$gain"

    exits 0 env "$line" "$SMARTCOPY" info
    lacks "$out$err" '[Ii]gnored'
    exits 0 env "${line/cpu=/cpu=Other}" "$SMARTCOPY" info
    matches "$out$err" 'another CPU'
}
check "one line stands among comments, and holds on this CPU alone" environment_file

json() {
    need_x86_64
    exits 0 hurried tune --json
    holds 'keys == ["cpu", "gain", "kernels", "methods", "proposed", "slow_window", "tunables"]'
    holds "all(.tunables, .proposed; test(\"^$line_form\"))"
    holds '(.gain != null) == (.tunables | test(":(kernel|rep_movsb|stream|prefetch)"))'
    holds '.gain == null or (.gain | .worst >= 0.98 and .mean >= .worst and .mix > 0
        and .size_min <= .size_max)'
    holds '.kernels | has("sse2") and any(. == 1) and all(. > 0)'
    holds '.slow_window | if .state == "found" then .first <= .last
        else keys == ["state"] and (.state == "none" or .state == "noisy") end'
    holds '.methods | length > 0 and all(.prefetch > 0 and .cold.prefetch > 0
        and (.cold | keys) == (del(.size, .cold) | keys) and has("rep_movsb") and has("stream"))'
}
check "the JSON holds the line, and warm and cold speeds" json
