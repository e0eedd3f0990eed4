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

# from_conda_forge DIRECTORY ARGUMENT...: installs packages there, once.
from_conda_forge() {
    [[ ! -s $1/conda-meta/history ]] || return 0
    command -v micromamba >/dev/null || fail "micromamba is needed, to fetch ${*:2}"
    local fetch=(micromamba create -y -p "$1" -c conda-forge "${@:2}")
    "${fetch[@]}" &>/dev/null || { rm -rf "$1" && sleep 10 && quietly "${fetch[@]}"; }
}

cpu_has() {
    grep -qw "$1" /proc/cpuinfo
}

has_avx512() {
    cpu_has avx512bw && cpu_has avx512vl
}
