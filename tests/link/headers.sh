#!/usr/bin/env bash
# Each public header compiles alone, and silently under the warnings that strict projects turn on.
# shellcheck source=tests/link/link.bash
. "$SRCDIR/tests/link/link.bash"

strict=(-O2 -fsyntax-only -Werror -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wundef -Wcast-qual
    -I"$SRCDIR/include")

# is_silent PATTERN COMPILER FLAG...: for each header whose name matches.
is_silent() {
    need "$2"
    local header
    for header in "$SRCDIR"/include/smartcopy.h "$SRCDIR"/include/smartcopy/$1; do
        [[ $header == */inline.h ]] || "${@:2}" "${strict[@]}" - <<<"#include \"$header\""
    done
}

for compiler in gcc clang; do
    check "$compiler: C99" is_silent '*.h' $compiler -x c -std=c99 -Wstrict-prototypes
done
for compiler in g++ clang++; do
    check "$compiler: C++17, with no old-style cast" is_silent '*.h*' $compiler -x c++ -std=c++17 \
        -Wold-style-cast
done
