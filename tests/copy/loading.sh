#!/usr/bin/env bash
# The library loads and copies however a program is linked and run.
# shellcheck source=tests/user.bash
. "$SRCDIR/tests/user.bash"
export LD_LIBRARY_PATH=$LIBS

# With no rpath, which a static PIE cannot have.
build_user() {
    need_static_library
    need_toolchain "$CC" "$@"
    "$CC" -O2 -I"$SRCDIR/include" "$@" "$SRCDIR/tests/copy/user.c" -L"$LIBS" \
        -Wl,--as-needed -lsmartcopy -ldl -o user
}

# runs [WRAPPER...]: silently, and with the kernel that the tunables ask for.
runs() {
    exits 0 "$@" ./user
    matches "$out" '^(sse2|erms|avx2|avx2rtm|evex|avx512|libc)$'
    equal "$err" ''
    [[ $out != libc ]] || return 0
    SMARTCOPY_TUNABLES=kernel=sse2 LD_BIND_NOW=1 exits 0 "$@" ./user
    equal "$out" sse2
}

built_with() {
    build_user "$@"
    runs
}

# The files that hold what a resolver runs are compiled into the program, with these flags.
resolver_built_with() {
    need_x86_64
    local sources
    mapfile -t sources < <(grep -lw EARLY "$SRCDIR"/{cpudetect,ifunc,ifunc/x86}/*.c)
    need_static_library
    need_toolchain "$CC" "$@"
    "$CC" "$@" -Wl,-z,now -D_GNU_SOURCE -I"$SRCDIR" -I"$SRCDIR/include" "${sources[@]}" \
        "$SRCDIR/tests/copy/user.c" "$LIBS/libsmartcopy.a" -o user
    runs setarch -R
}

under_valgrind() {
    need valgrind
    build_user
    runs valgrind -q --error-exitcode=1
}

under_qemu() {
    need_qemu
    build_user
    SMARTCOPY_TUNABLES=kernel=avx512 exits 0 qemu-x86_64 -cpu "$1" ./user
    equal "$out" "$2"
}

setgid_ignores_tunables() {
    need_x86_64
    build_user -static
    exits 0 ./user
    local default=$out
    [[ $default != sse2 ]] || skip "sse2 is the default here"
    chgrp $(($(id -g) + 1)) user || skip "cannot make a setgid program"
    chmod g+s user
    [[ $(findmnt -no OPTIONS -T .) != *nosuid* ]] || skip "the scratch folder is mounted nosuid"
    grep -q 'NoNewPrivs:.0' /proc/self/status || skip "no_new_privs is set"
    SMARTCOPY_TUNABLES=kernel=sse2 exits 0 ./user
    equal "$out" "$default"
    rm user
}

loading_allocates_and_opens_nothing() {
    need valgrind
    build_user
    "$CC" -x c - -L"$LIBS" -Wl,--no-as-needed -lsmartcopy -o idle <<<'int main(void) { return 0; }'
    SMARTCOPY_TUNABLES=kernel=sse2:nonsense exits 0 valgrind --trace-syscalls=yes ./idle
    matches "$err" 'total heap usage: 0 allocs'
    matches "$err" sys_open
    lacks "$(grep -v '\.so' <<<"$err")" 'sys_(open|clone|write)'
}

for flags in -Wl,-z,lazy -Wl,-z,now -fno-plt '-fno-pie -no-pie' -static '-fPIE -static-pie' \
    -DBY_DLOPEN -DBEFORE_CONSTRUCTORS '-static -DBEFORE_CONSTRUCTORS'; do
    # shellcheck disable=SC2086 # several flags in a word
    check "a program built with $flags" built_with $flags
done
for flags in '-O0 -fstack-protector-all -static' '-O0 -fsanitize=address,undefined' \
    '-O0 -fsanitize=thread' '-O1 -fprofile-generate -fPIE -static-pie'; do
    # shellcheck disable=SC2086 # several flags in a word
    check "the resolver built with $flags" resolver_built_with $flags
done
check "under valgrind" under_valgrind
check "on Nehalem" under_qemu Nehalem sse2
check "on Haswell with AVX turned off" under_qemu Haswell,-xsave sse2
check "on Zen 3" under_qemu EPYC-Milan avx2
check "a setgid program ignores the tunables" setgid_ignores_tunables
check "loading allocates nothing, and opens and prints nothing" loading_allocates_and_opens_nothing
