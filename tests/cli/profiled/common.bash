# shellcheck shell=bash
# What the tests of `smartcopy profile` start from.
# shellcheck source=tests/tap.sh
source "$SRCDIR/tests/tap.sh"

preload=$LIBS/libsmartcopy-profile.so
sources=$SRCDIR/tests/cli/profiled

# build COMPILER OUTPUT ARGUMENT...
build() {
    local compiler
    read -ra compiler <<<"$1"
    "${compiler[@]}" -D_GNU_SOURCE -U_FORTIFY_SOURCE -g -O0 -fno-builtin -pthread -rdynamic -o "${@:2}"
}

# Every test starts with the workload, and with 2 MiB in "data".
prepared() {
    need jq
    [[ -f $preload ]] || skip "the preloads are not built here"
    need_plain_library
    [[ -f workload ]] || build "$CC" workload "$sources/workload.c" -ldl
    head -c 2M /dev/zero >data
    ulimit -c 0
    "$@"
}

it() {
    check "${1//_/ }" prepared "$1"
}

# profiles STATUS ARGUMENT...
profiles() {
    exits "$1" "$SMARTCOPY" profile --json --output report.json "${@:2}"
}

# reports FILTER EXPECTED
reports() {
    equal "$(jq -c "$1" report.json)" "$2"
}

# counts KIND '[CALLS,BYTES,WINDOW_CALLS,WINDOW_BYTES]' WORKLOAD...
counts() {
    profiles 0 -- ./workload "${@:3}"
    reports ".$1 | [.calls, .bytes, .window_calls, .window_bytes]" "$2"
}

await() {
    local tries
    for ((tries = 0; tries < 3000; tries++)); do
        "$@" && return
        sleep 0.02
    done
    fail "never came true: $*"
}

build_static() {
    echo 'int main(void) { return 0; }' >static.c
    [[ -f static ]] || build "$CC" static -static static.c 2>/dev/null || skip "no static libc"
}
