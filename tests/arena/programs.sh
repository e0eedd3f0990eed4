#!/usr/bin/env bash
# Programs as users write them: in each dialect, in C++, and from the manual.
# shellcheck source=tests/user.bash
. "$SRCDIR/tests/user.bash"

# runs FILE COMPILER FLAG...
runs() {
    need_glibc_library
    build program "${@:2}" "$SRCDIR/tests/arena/$1"
    ./program
}

compiles() {
    need "$2"
    "${@:2}" "${STRICT[@]}" -fsyntax-only "$SRCDIR/tests/arena/$1"
}

# The first block of docs/arena.md in that language.
fenced() {
    awk -v fence="\`\`\`" -v language="$1" '
        inside && $0 == fence { exit }
        inside
        $0 == fence language { inside = 1 }' "$SRCDIR/docs/arena.md"
}

example_prints_what_the_docs_say() {
    fenced c >example.c
    build example "$CC" -std=c99 -O2 example.c
    exits 0 ./example
    matches "$out" .
    equal "$out" "$(fenced text)"
}

# As a library's own header, and as an installed one.
new_warns_of_a_type_with_a_constructor() {
    need "$1"
    local flag source='#include <smartcopy/arena.h>
        #include <utility>
        struct Owner { Owner(); Owner(Owner &&); };
        void *make(smartcopy_arena *arena) { return SMARTCOPY_ARENA_NEW(arena, TYPE); }'
    for flag in -I -isystem; do
        exits 0 "$1" "$flag" "$SRCDIR/include" -DTYPE=Owner -fsyntax-only -x c++ - <<<"$source"
        matches "$err" "warning: .*use smartcopy::create<T>"
    done
    exits 0 "$1" "${STRICT[@]}" -DTYPE='decltype(std::make_pair(1, 2))' -fsyntax-only -x c++ - <<<"$source"
}

man_page_is_clean_and_complete() {
    local page=$SRCDIR/man/smartcopy-arena.3 name
    while read -r name; do
        grep -qw "$name" "$page" || fail "the man page lacks $name"
    done < <(grep -oiE '\bsmartcopy_(arena|buffer|hook)_\w*[a-z]\b' "$SRCDIR/include/smartcopy/arena.h" |
        grep -vx SMARTCOPY_ARENA_H | sort -u)
    need mandoc
    exits 0 mandoc -Tlint -Wwarning "$page"
}

check "gcc, C99, -O0" runs portable.c gcc -std=c99 -O0
check "gcc, C2x, fortified" runs portable.c gcc -std=c2x -O2 -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2
check "clang, C99" runs portable.c clang -std=c99 -O2
check "g++, C++11" runs portable.c g++ -x c++ -std=c++11 -O2
check "clang++, C++11, checked" runs portable.c clang++ -x c++ -std=c++11 -Wold-style-cast \
    -DSMARTCOPY_ARENA_CHECKED
check "arena.hpp with g++" runs pmr.cpp g++ -std=c++17
check "arena.hpp with clang++" compiles pmr.cpp clang++ -std=c++17 -Wold-style-cast
check "g++ warns of SMARTCOPY_ARENA_NEW on a type with a constructor" new_warns_of_a_type_with_a_constructor g++
check "so does clang++" new_warns_of_a_type_with_a_constructor clang++
check "the example prints what the docs say" example_prints_what_the_docs_say
check "the man page is clean and names the whole interface" man_page_is_clean_and_complete
