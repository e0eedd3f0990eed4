#!/usr/bin/env bash
# smartcopy tune on whatever machine this is: the form of its answer, and not its timings.
# shellcheck source=tests/tap.sh
. "$SRCDIR/tests/tap.sh"
# shellcheck source=tests/cli/report.sh
. "$SRCDIR/tests/cli/report.sh"

# A run takes seconds, so the tests share two. They may disturb each other.
"$SMARTCOPY" tune --json >tuned.json 2>json.err &
SMARTCOPY_TUNABLES=lanes_min=3K:prefault_min=1M "$SMARTCOPY" tune >tuned.env 2>tuned.err
tune_status=$?
wait $!
json_status=$?

prints_one_line_among_comments() {
    need_x86_64
    equal "$tune_status $(<tuned.err)" "0 "
    matches "$(grep -v '^#' tuned.env)" \
        '^SMARTCOPY_TUNABLES=cpu=[A-Za-z0-9]*-[0-9]+-[0-9]+(:[a-z_]+=[A-Za-z0-9]+)*$'
    matches "$(<tuned.env)" 'size +prefetch +rep_movsb +stream'
}

sets_keys_only_with_a_gain() {
    need_x86_64
    if grep -qE '^SMARTCOPY_TUNABLES=.*:(kernel|rep_movsb|stream|prefetch)' tuned.env; then
        matches "$(<tuned.env)" 'Gain over the defaults, measured afresh: [0-9.]+x'
    else
        matches "$(<tuned.env)" 'No gain over the defaults'
    fi
}

says_that_it_leaves_out_the_line_in_use() {
    need_x86_64
    matches "$(<tuned.env)" 'that is set now played no part'
    lacks "$(grep -v '^#' tuned.env)" 'lanes_min|prefault_min'
}

library_takes_the_line_on_this_cpu_alone() {
    need_x86_64
    local line
    line=$(grep -v '^#' tuned.env)
    exits 0 env "$line" "$SMARTCOPY" info
    lacks "$out$err" '[Ii]gnored'
    exits 0 env "${line/cpu=/cpu=Other}" "$SMARTCOPY" info
    matches "$out$err" 'another CPU'
}

json_holds_the_line_and_what_was_measured() {
    need_x86_64
    equal "$json_status $(<json.err)" "0 "
    out=$(<tuned.json)
    holds 'keys == ["cpu", "gain", "kernels", "methods", "proposed", "slow_window", "tunables"]'
    holds '[.tunables, .proposed] | all(test("^cpu=[A-Za-z0-9]*-[0-9]+-[0-9]+(:[a-z_]+=\\w+)*$"))'
    holds '(.gain != null) == (.tunables | test(":(kernel|rep_movsb|stream|prefetch)"))'
    holds '.gain == null or (.gain | .worst >= 0.98 and .mean >= .worst and .mix > 0
        and .size_min <= .size_max)'
    holds '.kernels | has("sse2") and any(. == 1) and all(. > 0)'
    holds '.slow_window | if .state == "found" then .first <= .last
        else keys == ["state"] and (.state == "none" or .state == "noisy") end'
    holds '.methods | length > 0 and all(.prefetch > 0 and .cold.prefetch > 0
        and (.cold | keys) == (del(.size, .cold) | keys) and has("rep_movsb") and has("stream"))'
    exits 0 env SMARTCOPY_TUNABLES="$(jq -r .tunables tuned.json)" "$SMARTCOPY" info
    lacks "$out$err" '[Ii]gnored'
}

refuses_wrong_calls() {
    exits 2 "$SMARTCOPY" tune fast
    matches "$err" fast
    exits 0 "$SMARTCOPY" tune --help
    matches "$out" SMARTCOPY_TUNABLES
}

check "prints one line among comments" prints_one_line_among_comments
check "sets keys only with a gain, and says when there is none" sets_keys_only_with_a_gain
check "says that it leaves out the line in use" says_that_it_leaves_out_the_line_in_use
check "the library takes the line on this CPU alone" library_takes_the_line_on_this_cpu_alone
check "the JSON holds the line, and warm and cold speeds" json_holds_the_line_and_what_was_measured
check "refuses wrong calls" refuses_wrong_calls
