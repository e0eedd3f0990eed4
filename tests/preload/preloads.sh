# shellcheck shell=bash
# What the tests of the preloads start from.
# shellcheck source=tests/tap.sh
source "$SRCDIR/tests/tap.sh"

# shellcheck disable=SC2034 # for the scripts that source this one
MEMCPY_PRELOAD=$LIBS/libsmartcopy-memcpy.so IO_PRELOAD=$LIBS/libsmartcopy-io.so

# Or in a container the io preload would step aside wherever a test loads it without `smartcopy run`.
SMARTCOPY_FILTERS_TRIED=$(awk '/^Seccomp_filters:/ { print $2 }' /proc/self/status)
export SMARTCOPY_FILTERS_TRIED

need_strace() {
    need strace
    strace -o /dev/null true || skip "strace cannot trace here"
}

# conda-forge's sysroot_linux-64, a folder for each version. CI unpacks them.
: "${OLD_GLIBCS:=$SRCDIR/build/glibc}"

# compiler_for LIBC: sets $compiler to one whose programs name that library's own loader.
compiler_for() {
    local root=$OLD_GLIBCS/$1/x86_64-conda-linux-gnu/sysroot
    if [[ $1 == musl || $1 == ours ]]; then
        [[ $1 == musl ]] && compiler=(musl-gcc) || compiler=(gcc)
        need "${compiler[0]}"
    else
        [[ -d $root ]] || skip "glibc $1 is not unpacked"
        read -ra compiler <<<"$CC"
        compiler+=(-static-libgcc --sysroot="$root" -B"$root/usr/lib64" -L"$root/usr/lib64" -L"$root/lib64"
            -idirafter /usr/include -idirafter /usr/include/x86_64-linux-gnu # Linux's own headers
            "-Wl,--dynamic-linker=$root/lib64/ld-linux-x86-64.so.2,--disable-new-dtags,-rpath=$root/lib64")
    fi
}

# await COMMAND...: for up to a minute.
await() {
    for _ in {1..6000}; do
        "$@" && return
        sleep 0.01
    done
    fail "gave up waiting for: $*"
}

# copy_the_build FOLDER: leaves a copy of the command that anyone can run in $copy.
copy_the_build() {
    mkdir -p "$1/.libs"
    cp "$SMARTCOPY" "$1"
    cp -a "$LIBS"/{libsmartcopy-*.so,x86_64,haswell,xeon_phi,i686} "$1/.libs"
    chmod -R a+rX "$1"
    # shellcheck disable=SC2034
    copy=$PWD/$1/smartcopy
}

# As check, for a test that needs the preloads.
check_preloaded() {
    check "$1" with_preloads "${@:2}"
}

# The loader only warns of a preload that it cannot load, and the test would then prove nothing.
with_preloads() {
    [[ -f $MEMCPY_PRELOAD && -f $IO_PRELOAD ]] || fail "the preloads were not built"
    ! grep -Eqa '__(a|t|m)san_init' "$MEMCPY_PRELOAD" "$IO_PRELOAD" ||
        skip "a preload built with a sanitizer cannot go into other programs"
    "$@"
}

# check_each_test WRAPPER: gives it every function test_NAME, and reports that by its name.
check_each_test() {
    local name
    for name in $(compgen -A function test_ | cut -d_ -f2-); do
        check "${name//_/ }" "$1" "test_$name"
    done
}
