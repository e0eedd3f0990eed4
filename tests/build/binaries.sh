#!/usr/bin/env bash
# What a distribution asks of the files that it ships: hardening, and no stray name or dependency.
# shellcheck source=tests/tap.sh
. "$SRCDIR/tests/tap.sh"
export LC_ALL=C
library=$LIBS/libsmartcopy.so archive=$LIBS/libsmartcopy.a

need_file() {
    need readelf nm
    [[ -f $1 ]] || skip "${1##*/} was not built"
}

is_hardened() {
    need readelf
    exits 0 readelf -W --segments --dynamic "$1"
    matches "$(grep GNU_STACK <<<"$out")" ' RW +0'
    lacks "$out" ' RWE |TEXTREL'
    matches "$out" GNU_RELRO
    [[ $out != *NEEDED* ]] || matches "$out" BIND_NOW
}

needs_libc_alone() {
    need readelf
    ! grep -qE '^C(C|FLAGS) = .*-fsanitize' "$BUILDDIR/Makefile" ||
        skip "a sanitizer brings libraries of its own"
    exits 0 readelf -W --dynamic "$1"
    lacks "$(grep -vE '\[(lib(c|m|dl|pthread)\.|ld-linux)' <<<"$out")" 'NEEDED|RPATH|RUNPATH'
}

# The linker keeps the note only if every object has it, libc's start files included.
has_cet_notes() {
    need_file "$archive"
    exits 0 readelf -W --file-header --notes "$archive"
    [[ $out == *X86-64* ]] || skip "CET is for x86-64"
    ! grep -q gnu.lto_ "$archive" || skip "with LTO there is no code until the link"
    equal "$(grep -c 'IBT, SHSTK' <<<"$out")" "$(grep -c '^File: ' <<<"$out")"
}

links_with_cet() {
    need_file "$1"
    $CC -fcf-protection -shared -x c /dev/null -o empty.so || skip "$CC has no CET"
    [[ $(readelf -n empty.so) == *'IBT, SHSTK'* ]] || skip "this libc's start files have no CET notes"
    matches "$(readelf -n "$1")" 'IBT, SHSTK'
}

exported() {
    readelf -W --dyn-syms "$library" |
        awk '$5 ~ /GLOBAL|WEAK/ && $7 != "UND" && $7 != "ABS" { print $8 }' | sort
}

exports_what_the_headers_declare() {
    need_file "$library"
    equal "$(exported | grep -vE '^smartcopy_\w+@@SMARTCOPY_[0-9.]+$' || true)" ''
    cat "$SRCDIR"/include/{.,smartcopy}/*.h | grep -E '^SMARTCOPY_(API|ARENA_INLINE_|ARENA_LOCAL_)' |
        sed -E 's/[(;].*//; s/.*\b(smartcopy_\w+)$/\1/' | sort -u >declared
    exported | sed 's/@.*//' | sort | diff declared -
    grep -oE '^ +smartcopy_\w+' "$SRCDIR/smartcopy.map" | tr -d ' ' | sort | diff declared -
}

# A static link knows no visibility: any global name could clash with the program's.
archive_keeps_to_its_prefix() {
    need_file "$archive"
    nm -g --defined-only "$archive" | awk 'NF == 3 { print $3 }' >names
    grep -qx smartcopy_memcpy names
    equal "$(grep -vE '^(__odr_asan.*)?smartcopy_|^__|\.' names || true)" ''
}

# tests/link/ goes deeper. This holds for every build: other CPUs and libcs, LTO, no shared library.
dropin_links() {
    need pkg-config readelf
    local cflags expected=0
    cflags=$(sed -n 's/^CFLAGS = //p' "$BUILDDIR/Makefile")
    # shellcheck disable=SC2046,SC2086 # several flags
    $CC $cflags -x c - -x none -o program <<<'int main(void) { return 0; }' \
        $(pkg-config --define-variable=libdir="$LIBS" --libs "$BUILDDIR/smartcopy-dropin.pc")
    exits 0 readelf -W --file-header --syms program
    [[ $out != *X86-64* || $CC$cflags =~ -fsanitize=.*(address|thread|memory) ]] || expected=1
    equal "$(grep -cE '(LOCAL|HIDDEN) .* [0-9]+ memcpy$' <<<"$out" || true)" $expected
}

shopt -s nullglob
shared=("$LIBS"/libsmartcopy*.so)
for file in "$SMARTCOPY" "${shared[@]}"; do
    check "${file##*/} has full RELRO, no executable stack and no text relocation" is_hardened "$file"
    check "${file##*/} needs libc alone" needs_libc_alone "$file"
done
check "every object of the library has CET notes" has_cet_notes
check "so has the shared library" links_with_cet "$library"
check "the library exports what the headers declare, each with a version" \
    exports_what_the_headers_declare
check "the archive's names start with smartcopy_" archive_keeps_to_its_prefix
check "the drop-in links, and defines memcpy on x86-64 alone" dropin_links
