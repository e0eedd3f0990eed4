# shellcheck shell=bash
# What the tests of linking share.
# shellcheck source=tests/user.bash
. "$SRCDIR/tests/user.bash"
export LC_ALL=C
unset CFLAGS CPPFLAGS LDFLAGS ASAN_OPTIONS
ulimit -c 0
all_rows=${1-}

# rows TITLE FUNCTION ROW...: a check for each row, whose words are the function's arguments.
# Those after the word --all are slow, and run only if the script is given that word, as by .ci/builds.
rows() {
    local row
    for row in "${@:3}"; do
        if [[ $row != --all ]]; then
            # shellcheck disable=SC2086 # several words
            check "$1: $row" "$2" $row
        elif [[ $all_rows != --all ]]; then
            break
        fi
    done
}

# need_archive FILE: one that any compiler and linker of this machine can take.
need_archive() {
    need_glibc_library
    [[ -f $1 ]] || skip "${1##*/} was not built"
    ! grep -qE '^C(C|FLAGS) = .*-flto' "$BUILDDIR/Makefile" || skip "an LTO archive suits one compiler"
}

# need_dropin COMPILER [FLAG...]: sets $DROPIN to the link flags.
need_dropin() {
    need_x86_64
    need pkg-config
    need_archive "$LIBS/libsmartcopy-dropin.a"
    need_toolchain "$@"
    DROPIN=$(pkg-config --define-variable=libdir="$LIBS" --libs "$BUILDDIR/smartcopy-dropin.pc")
    export DROPIN LD_LIBRARY_PATH=$LIBS:$PWD
}

# objects COMPILER [FLAG...]: whose.o and calls.o, for the drop-in.
objects() {
    need_dropin "$@"
    compile "$1" whose.c "${@:2}" -x c
    compile "$1" calls.c "${@:2}"
}

# host_of LIBRARY COMPILER [FLAG...]: ./host, which calls the library's library_main().
host_of() {
    "${@:2}" -x c - -x none -L. -l"$1" -o host <<<'int library_main(int, char **);
        int main(int argc, char **argv) { return library_main(argc, argv); }'
}

# exports_none FILE: of our names or libc's.
exports_none() {
    exits 0 nm -D --defined-only "$1"
    lacks "$out" 'smartcopy|mem(cpy|move|pcpy|set|cmp)'
}

# compile COMPILER SOURCE [FLAG...]: a file of this folder, to SOURCE's name with .o. Many tests
# differ only in how they link, so the objects are kept.
compile() {
    local flag flags=() kept
    for flag in "${@:3}"; do
        [[ $flag =~ ^-(Wl,|fuse-ld|static|no-pie) ]] || flags+=("$flag")
    done
    kept="${1//\//_} $2 ${flags[*]}.o"
    [[ -f $kept ]] ||
        "$1" -O2 -D_GNU_SOURCE -I"$SRCDIR" "${flags[@]}" -c "$SRCDIR/tests/link/$2" -o "$kept"
    cp "$kept" "${2%.*}.o"
}

# owners FILE COMMAND...: runs a program that prints whose() lines, where FILE holds whose(). Leaves
# a line for each in $out: "ours" or "theirs", then the name, then "rep_movsb" if that ran.
owners() {
    exits 0 "${@:2}"
    equal "$(grep -v '^qemu.*warning' <<<"$err" || true)" ''
    out=$(nm -n -t d --defined-only "$1" | awk -v lines="$out" '
        { address[NR] = $1; name[NR] = $3 }
        $3 == "whose" { base = $1 }
        END {
            for (i = 1; i <= split(lines, line, "\n"); i++) {
                split(line[i], word)
                for (at = NR; at && address[at] > base + word[2]; at--) {}
                print (at < NR && name[at] ~ /^smartcopy_/ ? "ours" : "theirs"), word[1], word[3]
            }
        }')
}

# all_ours FILE COMMAND..., and its opposite.
all_ours() {
    owners "$@"
    matches "$out" ours
    lacks "$out" theirs
}

none_ours() {
    owners "$@"
    matches "$out" theirs
    lacks "$out" ours
}

# reports_overruns COMMAND...: overrun.c, under AddressSanitizer.
reports_overruns() {
    local name
    for name in memcpy memmove memset; do
        ASAN_OPTIONS=symbolize=0 exits 1 setarch -R "$@" $name
        matches "$err" 'heap-buffer-overflow.*WRITE of size 101'
    done
}

# A program of 3 GiB, for -mcmodel=large. Linked first, it stands between our code and any .bss.
cat >large.c <<'END'
#include <string.h>
char big[3UL << 30];
volatile size_t n = 5000;
int main(void) { return memset(big, 7, n) != big || *(char *)memcpy(big + 9000, big, n) != 7; }
END
