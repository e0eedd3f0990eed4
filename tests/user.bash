# shellcheck shell=bash
# tap.sh, and building a program against the library as a user does.
# shellcheck source=tests/tap.sh
. "$SRCDIR/tests/tap.sh"

STRICT=(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wundef -Werror -I"$SRCDIR/include")

# For a compiler other than the one that configure chose.
need_glibc_library() {
    need_plain_library
    [[ $(nm -D "$LIBS/libsmartcopy.so") == *GLIBC* ]] || skip "the library is not built for glibc"
}

need_static_library() {
    need_plain_library
    [[ -f $LIBS/libsmartcopy.a ]] || skip "there is no static library"
}

# need_toolchain COMPILER [FLAG...]: it can build a program, and that runs. Older sanitizers cannot
# cope with all of a newer Linux's randomisation, hence setarch.
need_toolchain() {
    need "$1" nm readelf
    local empty="./empty ${*//\//_}"
    [[ ! -f $empty ]] || return 0
    "$@" -x c - -o empty <<<'int main(void) { return 0; }' || skip "cannot build with $*"
    setarch -R ./empty || skip "cannot run what $* builds"
    mv empty "$empty"
}

# build OUTPUT COMPILER ARG...: links against the shared library.
build() {
    local compiler
    read -ra compiler <<<"$2"
    need "${compiler[0]}"
    need_plain_library
    "${compiler[@]}" "${STRICT[@]}" "${@:3}" -o "$1" -L"$LIBS" -lsmartcopy -Wl,-rpath,"$LIBS"
}

# build_for TOOL COMPILER ARG...: TOOL is valgrind, or a sanitizer such as address. Sets $watched to
# the command that runs the program under it, and exits with 9 after a report.
# shellcheck disable=SC2034 # for the scripts that source this one
build_for() {
    need_glibc_library
    if [[ $1 == valgrind ]]; then
        need valgrind
        build program "${@:2}"
        # valgrind 3.19, for one, gives up on clang's DWARF 5.
        valgrind -q --tool=none ./program &>/dev/null || skip "this valgrind cannot run this build"
        watched=(valgrind --error-exitcode=9 --leak-check=full --read-inline-info=no ./program)
    else
        need_toolchain "$2" -fsanitize="$1"
        build program "${@:2}" -fsanitize="$1"
        export {A,M,T}SAN_OPTIONS=exitcode=9:symbolize=0
        watched=(setarch -R ./program)
    fi
}
