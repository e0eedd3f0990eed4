# shellcheck shell=bash
# What every step starts from.
set -euo pipefail
cd "$(dirname "$0")/.."
export LC_ALL=C
TOP=$PWD

fail() {
    echo "$0: $*" >&2
    exit 1
}

# quietly COMMAND...: shows its output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || { echo "$output" >&2 && fail "failed: $*"; }
}

# configure_in DIRECTORY [OPTION...]: an empty build directory, configured.
configure_in() {
    [[ -x $TOP/configure && -f $TOP/Makefile.in ]] || quietly autoreconf --install "$TOP"
    rm -rf "$1"
    mkdir -p "$1"
    (cd "$1" && quietly "$TOP/configure" --disable-dependency-tracking "${@:2}")
}

cpu_has() {
    grep -qw "$1" /proc/cpuinfo
}

has_avx512() {
    cpu_has avx512bw && cpu_has avx512vl
}
