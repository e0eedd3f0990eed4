#!/usr/bin/env bash
# The headers are silent in strict projects, and the archive stays inside whatever embeds it.
# shellcheck source=tests/link/link.bash
. "$SRCDIR/tests/link/link.bash"
archive=$LIBS/libsmartcopy.a

headers_are_silent() {
    need "$1"
    local header
    for header in "$SRCDIR"/include/smartcopy.h "$SRCDIR"/include/smartcopy/*; do
        [[ $header == */inline.h || ($header == *.hpp && $1 != *++) ]] ||
            "$@" -O2 -fsyntax-only "${STRICT[@]}" -Wcast-qual - <<<"#include \"$header\""
    done
}

cat >plugin.c <<'END'
#include <smartcopy.h>
smartcopy_copy_fn *const copy = smartcopy_memcpy;
void *relay(void *dst, const void *src, size_t n) { return smartcopy_memmove(dst, copy(dst, src, n), n); }
END
cat >host.c <<'END'
#include <smartcopy.h>
#include <stdio.h>
void *relay(void *dst, const void *src, size_t n);
int main(int argc, char **argv)
{
    char first[8], second[8];
    return puts(relay(second, smartcopy_memcpy(first, "fine", argc + 4), 5)) < 0;
}
END

# each_has_its_own LINKER HOST'S PLUGIN'S: each is the archive (a) or the shared library (so).
each_has_its_own() {
    need_archive "$archive"
    need_toolchain "$CC" -fuse-ld="$1"
    local link=("$CC" -O2 -I"$SRCDIR/include" -fuse-ld="$1" "-Wl,-z,text,-rpath,$LIBS:$PWD") now
    "${link[@]}" -shared -fPIC plugin.c -Wl,--whole-archive "$LIBS/libsmartcopy.$3" \
        -Wl,--no-whole-archive -o libplugin.so
    "${link[@]}" -rdynamic host.c "$LIBS/libsmartcopy.$2" -L. -lplugin -o host
    for now in '' 1; do
        LD_BIND_NOW=$now exits 0 ./host
        equal "$out$err" fine
    done
    exports_none libplugin.so
    [[ $2 == so ]] || exports_none host
}

archive_is_in_reach() {
    need_x86_64
    need_archive "$archive"
    "$@" large.c -Wl,--whole-archive "$archive" -Wl,--no-whole-archive -pthread -o large
    ./large
}

rows "each header alone is silent" headers_are_silent 'gcc -xc -std=c99 -Wstrict-prototypes' --all \
    clang{,-23}' -xc -std=c99 -Wstrict-prototypes' {g++,clang++,clang++-23}' -xc++ -std=c++17 -Wold-style-cast'
rows "a program and its plugin" each_has_its_own 'bfd a so' --all 'bfd '{'a a','so a'} \
    {lld,mold}' '{'a so','a a','so a'}
rows "the archive, with 3 GiB of data" archive_is_in_reach "$CC -mcmodel=large"
