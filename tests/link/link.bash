# shellcheck shell=bash
# What the tests of linking share.
# shellcheck source=tests/tap.sh
. "$SRCDIR/tests/tap.sh"
export LC_ALL=C

# need_toolchain COMPILER [FLAG...]: it can build a program, and that runs. Older sanitizers cannot
# cope with all of a newer Linux's randomisation, hence setarch.
need_toolchain() {
    need "$1" nm readelf
    if ! "$@" -x c - -o empty <<<'int main(void) { return 0; }' || ! setarch -R ./empty; then
        skip "cannot build with $*"
    fi
}

# need_archive FILE: one that any compiler and linker of this machine can take.
need_archive() {
    need_plain_library
    [[ -f $1 ]] || skip "${1##*/} was not built"
    ! grep -qE '^C(C|FLAGS) = .*-flto' "$BUILDDIR/Makefile" || skip "an LTO archive suits one compiler"
    [[ $(readelf -d "$LIBS/libsmartcopy.so") == *libc.so.6* ]] || skip "this build is not for glibc"
}

# exports_none FILE: of our names or libc's.
exports_none() {
    exits 0 nm -D --defined-only "$1"
    lacks "$out" 'smartcopy|mem(cpy|move|pcpy|set|cmp)'
}
