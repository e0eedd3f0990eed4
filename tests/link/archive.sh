#!/usr/bin/env bash
# The static library stays inside whatever embeds it.
# shellcheck source=tests/link/link.bash
. "$SRCDIR/tests/link/link.bash"
archive=$LIBS/libsmartcopy.a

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

link_with() {
    "$CC" -O2 -I"$SRCDIR/include" -fuse-ld="$1" -Wl,-rpath,"$LIBS:$PWD" "${@:2}"
}

# starts LINKER HOST'S PLUGIN'S: each is the archive or the shared library.
starts() {
    need_archive "$archive"
    need_toolchain "$CC" -fuse-ld="$1"
    link_with "$1" -shared -fPIC plugin.c "$LIBS/libsmartcopy.$3" -o libplugin.so
    link_with "$1" -rdynamic host.c "$LIBS/libsmartcopy.$2" -L. -lplugin -o host
    local now
    for now in '' 1; do
        LD_BIND_NOW=$now exits 0 ./host
        equal "$out$err" fine
    done
    [[ $2 == so ]] || exports_none host
}

plugin_exports_nothing() {
    need_archive "$archive"
    need_toolchain "$CC" -fuse-ld="$1"
    link_with "$1" -shared -fPIC plugin.c -Wl,--whole-archive "$archive" -Wl,--no-whole-archive \
        -Wl,-z,text -o libplugin.so
    exports_none libplugin.so
    matches "$out" relay
}

for linker in bfd lld mold; do
    check "$linker: the archive in a program, the shared library under its plugin" starts $linker a so
    check "$linker: the archive in both" starts $linker a a
    check "$linker: the archive in the plugin alone" starts $linker so a
    check "$linker: a plugin with all of the archive exports none of it" plugin_exports_nothing $linker
done
