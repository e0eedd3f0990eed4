#!/usr/bin/env bash
# examples/arena/, against the system's libraries. Under `make check-valgrind` that shows
# that the arena frees all that a library took.
# shellcheck source=tests/user.bash
. "$SRCDIR/tests/user.bash"

# answers NAME PACKAGE INPUT REGEX
answers() {
    local flags memcheck
    need pkg-config
    need_glibc_library
    pkg-config --exists "$2" || skip "$2 is not installed"
    read -ra flags <<<"$(pkg-config --cflags --libs "$2")"
    build "$1" "$CC" -O2 "$SRCDIR/examples/arena/$1.c" "${flags[@]}"
    read -ra memcheck <<<"${MEMCHECK-}"
    exits 0 "${memcheck[@]}" "./$1" <<<"$3"
    matches "${out//$'\n'/;}" "^$4\$"
}

check "zlib" answers zlib zlib "$(printf '%03000d\n' 1 2)" '(3001 -> [0-9]{2} bytes;?){2}'
check "cJSON" answers cjson libcjson "[ \"$(printf '%01000d' 0)\" ]
    { \"a\": [1, true] }
    [1," '\["0{1000}"];\{"a":\[1,true]};not JSON'
check "Expat" answers expat expat "$(printf '<a>%.0s' {1..300})$(printf '</a>%.0s' {1..300})
    <a $(printf 'b%d="1" ' {1..200})/>
    <a></b>" '300 elements;1 elements;mismatched tag'
check "Lua" answers lua lua5.4 'local s = "x" while true do s = s .. s end
    local t = {} for i = 1, 50000 do t[i] = i end print(#table.concat(t))' \
    'error: not enough memory;238894'
