# shellcheck shell=bash
# What the tests of the subcommands share. Source it after tap.sh.

# holds JQ_CONDITION: about the JSON in $out.
holds() {
    need jq
    # shellcheck disable=SC2154 # `exits` sets it
    jq -e "$1" <<<"$out" >/dev/null || fail "not true: $1, of: ${out:0:4000}"
}

# refused REGEX ARG...: smartcopy exits with 2, prints no result, and says why.
refused() {
    local cause=$1
    shift
    exits 2 "$SMARTCOPY" "$@"
    equal "$out" ''
    # shellcheck disable=SC2154 # `exits` sets it
    matches "$err" "^smartcopy: .*$cause"
}

# The CPU's own name may have any length.
fits_100_columns() {
    local line
    while IFS= read -r line; do
        line=${line//±/+}
        ((${#line} <= 100)) || [[ $line == *', family '* ]] || fail "too wide: $line"
    done <<<"$out"
}

# emulated CPU ARG...: runs smartcopy on a CPU that qemu knows.
emulated() {
    local cpu=$1
    shift
    need_qemu
    ! grep -qE '__[atm]san_init' "$SMARTCOPY" || skip "qemu cannot run a sanitized program"
    exits 0 qemu-x86_64 -cpu "$cpu" "$SMARTCOPY" "$@"
}

# hurried ARG...: runs smartcopy by a fast clock, for the form of a long measurement.
hurried() {
    [[ -f hurry.so ]] || $CC -O2 -shared -fPIC -o hurry.so "$SRCDIR/tests/cli/hurry.c"
    LD_PRELOAD=./hurry.so ASAN_OPTIONS=${ASAN_OPTIONS-}:verify_asan_link_order=0 "$SMARTCOPY" "$@"
}
