# shellcheck shell=bash
# What the tests of `smartcopy profile` start from.
# shellcheck source=tests/preload/preloads.sh
source "$SRCDIR/tests/preload/preloads.sh"

preload=$LIBS/libsmartcopy-profile.so
sources=$SRCDIR/tests/cli/profiled

# Programs get none of the caller's variables: a preload or a tunable would change the counts.
compiler_environment=()
for variable in $(compgen -e); do
    compiler_environment+=("$variable=${!variable}")
    [[ $variable == PATH ]] || export -n "${variable?}"
done

# build OUTPUT ARGUMENT...
build() {
    # shellcheck disable=SC2086 # CC may have arguments
    env "${compiler_environment[@]}" $CC -D_GNU_SOURCE -U_FORTIFY_SOURCE -g -O0 -fno-builtin -pthread \
        -rdynamic -o "$@"
}

# Every test starts with the workload, and with 2 MiB in "data".
prepared() {
    need jq
    [[ -f $preload ]] || skip "the preloads are not built here"
    if [[ ! -f workload ]]; then
        need_plain_library
        build workload.o -c -fPIC "$sources/workload.c"
        build workload workload.o -ldl
    fi
    head -c 2M /dev/zero >data
    ulimit -c 0
    "$@"
}

# profiles STATUS ARGUMENT...
profiles() {
    exits "$1" "$SMARTCOPY" profile --json --output report.json "${@:2}"
}

# reports FILTER EXPECTED
reports() {
    equal "$(jq -c "$1" report.json)" "$2"
}

build_static() {
    echo 'int main(void) { return 0; }' >static.c
    [[ -f static ]] || build static -static static.c 2>/dev/null || skip "no static libc"
}
