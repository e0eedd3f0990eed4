#!/usr/bin/env bash
# What gcc and clang make of a call through <smartcopy.h>.
# shellcheck source=tests/tap.sh
. "$SRCDIR/tests/tap.sh"
export LD_LIBRARY_PATH=$LIBS ASAN_OPTIONS=detect_leaks=0:symbolize=0
ulimit -c 0

# compile COMPILER FLAGS...: standard input, after the header.
compile() {
    need "$1"
    "$1" -O2 -w -I"$SRCDIR/include" -include smartcopy.h -x c - -L"$LIBS" "${@:2}"
}

# The functions that the object code calls.
calls() {
    compile "$@" -fno-stack-protector -c -o calls.o
    nm -u calls.o | awk '$2 != "_GLOBAL_OFFSET_TABLE_" { print $2 }' | xargs
}

constant_sizes_cost_no_call() {
    need "$1"
    local n function source=
    for n in 0 1 2 3 4 7 8 12 16 24 31 32 48 64 100 128 256; do
        for function in memcpy memmove mempcpy; do
            source+="void *$function$n(void *d, void *s) { return smartcopy_$function(d, s, $n); }"
        done
        source+="void *memset$n(void *d, int c) { return smartcopy_memset(d, c, $n); }"
    done
    equal "$(calls "$1" <<<"$source")" ''
    equal "$(calls "$1" -D_FORTIFY_SOURCE=2 <<<"$source")" ''
    equal "$(calls "$1" -Os <<<"$source")" ''
    lacks "$(objdump -d calls.o)" 'rep (movs|stos)'
    equal "$(calls "$1" <<<'void f(void *d, void *s, size_t n) { smartcopy_memcpy(d, s, n); }')" smartcopy_memcpy
    equal "$(calls "$1" <<<'void f(void *d, void *s) { (smartcopy_memcpy)(d, s, 8); }')" smartcopy_memcpy
}

inlined_bytes_are_right() {
    need_plain_library
    compile "$1" -include string.h -o overlap -lsmartcopy <<'END'
#define TRY(n, to, from) \
    for (int i = 0; i < 300; i++) a[i] = b[i] = (char)i; \
    memmove(b + to, b + from, n); \
    if (smartcopy_mempcpy(a + to, a + from, n) != a + to + n || memcmp(a, b, 300)) return 1; \
    memset(b + to, from - 200, n); \
    if (smartcopy_memset(a + to, from - 200, n) != a + to || memcmp(a, b, 300)) return 1;
char a[300], b[300];
#define BOTH(n) TRY(n, 1, 0) TRY(n, 0, 5)
int main(void) {
    BOTH(0) BOTH(1) BOTH(2) BOTH(3) BOTH(4) BOTH(7) BOTH(8) BOTH(15) BOTH(16) BOTH(17) BOTH(100)
    BOTH(241) BOTH(256) BOTH(257)
    return 0;
}
END
    ./overlap
}

# overflows COMPILER MESSAGE BUFFER FLAGS...: copying 16 bytes is fine, and 17 stops the program.
overflows() {
    need_plain_library
    compile "$1" "${@:4}" -include stdio.h -include stdlib.h -o overflow -lsmartcopy <<END
#define TRY(index, function, from) \\
    if (*argv[1] == index) function(buffer, from, argc > 3 ? 17 : argc + 14);
int main(int argc, char **argv) {
    volatile size_t room = 16;
    $3;
    TRY('1', smartcopy_memcpy, "aaaaaaaaaaaaaaaaaaaa")
    TRY('2', smartcopy_memmove, "aaaaaaaaaaaaaaaaaaaa")
    TRY('3', smartcopy_mempcpy, "aaaaaaaaaaaaaaaaaaaa")
    TRY('4', smartcopy_memset, 'a')
    return fwrite(buffer, 16, 1, stdout) != 1;
}
END
    local function
    for function in 1 2 3 4; do
        exits 0 setarch -R ./overflow $function
        equal "$out" aaaaaaaaaaaaaaaa
        matches "$(setarch -R ./overflow $function more 2>&1 || echo stopped)" "$2.*stopped"
        matches "$(setarch -R ./overflow $function constant size 2>&1 || echo stopped)" "$2.*stopped"
    done
}

overflows_at_run_time() {
    compile "$1" -D_FORTIFY_SOURCE=3 -include string.h -fsyntax-only \
        <<<'_Static_assert(__USE_FORTIFY_LEVEL == 3, "");' || skip "$1 or this libc has no level 3"
    overflows "$1" 'buffer overflow detected' 'char *buffer = malloc(room)' -D_FORTIFY_SOURCE=3
}

header_is_clean() {
    need "$1"
    local standard
    for standard in "${@:3}"; do
        "$1" -x "$2" -std="$standard" -O2 -D_FORTIFY_SOURCE=2 -Wall -Wextra -Wpedantic -Wconversion \
            -Wundef -Werror -I"$SRCDIR/include" -c -o clean.o - <<<'#include <smartcopy.h>
            int f(const void *s) { int i; smartcopy_memcpy(&i, s, sizeof i); return i; }
            void use(char *);
            void g(const void *s, size_t n) { char b[64]; smartcopy_mempcpy(b, s, n); use(b); }
            void z(int c, size_t n) { char b[64]; smartcopy_memset(b, c, n); use(b); }
            inline void h(void *d, const void *s, size_t n) { smartcopy_memmove(d, s, n); }'
    done
}

for cc in gcc clang; do
    check "$cc: small constant sizes cost no call" constant_sizes_cost_no_call $cc
    check "$cc: inlined copies, which may overlap, and fills give the right bytes" inlined_bytes_are_right $cc
    check "$cc: _FORTIFY_SOURCE=2 stops an overflow" \
        overflows $cc 'buffer overflow detected' 'char buffer[16]' -D_FORTIFY_SOURCE=2
    check "$cc: _FORTIFY_SOURCE=3 stops one of a size known at run time" \
        overflows_at_run_time $cc
    check "$cc: ASan sees an overflow" \
        overflows $cc heap-buffer-overflow 'char *buffer = malloc(room)' -fsanitize=address
    check "$cc: the header is clean C" header_is_clean $cc c c99 c11 c2x
    check "$cc: the header is clean C++" header_is_clean $cc c++ c++11 c++20
done
