#!/bin/sh
# Usage: make.sh SOURCE_DIRECTORY VERSION OUTPUT_DIRECTORY
# Writes the library as headers, one C file and one assembly file, which need no configure step,
# with a build file each for CMake and Meson.
set -eu
top=$1 version=$2 out=$3
: "${AWK:=awk}"

sources() {
    "$AWK" -v top="$top" -v wanted="$*" -f "$top/amalgamation/sources.awk"
}

# There is no ifunc, so no C runs before constructors: a project's flags may instrument all of it.
library=$(sources libsmartcopy_la_SOURCES | sed -e '/ IFUNC/d' -e 's/ !IFUNC//' -e '/\.S/s/$/ KERNELS/')
dropin=$(sources libdropin_la_SOURCES | sed '/\.S/s/$/ DROPIN/')
forwarders='dropin/forwarders.S X86_64 FORWARDERS'

heading() {
    cat <<END
/* smartcopy $version, generated from its sources. The licence is MIT: see LICENSE.
 *
 * Compile smartcopy.c and smartcopy-kernels.S with gcc or clang, and link both. With
 * -DSMARTCOPY_DROPIN, the program's own memcpy, memmove, mempcpy and memset come here too. */
END
}

# amalgamate SUFFIX
amalgamate() {
    cat "$top/amalgamation/prologue.h"
    # arena/inline.c turns its header's inline functions into definitions, so it must come first.
    printf '%s\n' arena/inline.c "$library" "$dropin" "$forwarders" |
        "$AWK" -v top="$top" -v suffix="$1" -f "$top/amalgamation/join.awk"
}

mkdir -p "$out/smartcopy"
{
    heading
    amalgamate c
} >"$out/smartcopy.c"
{
    heading
    cat <<'END'
/* gcc's -Wpedantic holds assembly to C90, which has no variadic macros. It spares a system header,
 * and only an included file can be one. */
#if !__INCLUDE_LEVEL__ && __has_include("smartcopy-kernels.S")
#include "smartcopy-kernels.S"
#else
#if __INCLUDE_LEVEL__
#pragma GCC system_header
#endif
END
    amalgamate S
    echo '#endif'
} >"$out/smartcopy-kernels.S"
cat "$top/LICENSE" >"$out/LICENSE"
for file in CMakeLists.txt meson.build; do
    sed "s/@VERSION@/$version/" "$top/amalgamation/$file.in" >"$out/$file"
done

# The headers find each other with no -I.
for header in $(sources include_HEADERS pkginclude_HEADERS); do
    case $header in
    include/smartcopy/*) up=../ ;;
    *) up= ;;
    esac
    sed "s|^#include <\(smartcopy.*\)>|#include \"$up\1\"|" "$top/$header" >"$out/${header#include/}"
done
