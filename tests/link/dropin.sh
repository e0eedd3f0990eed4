#!/usr/bin/env bash
# The drop-in's link flags send a program's copies and fills to the kernels, however it is built.
# shellcheck disable=SC2086 # several flags in a word
# shellcheck source=tests/link/link.bash
. "$SRCDIR/tests/link/link.bash"

takes_every_call() {
    objects "$@"
    "$@" whose.o calls.o $DROPIN -o program
    all_ours program ./program
    exports_none program
}

# The control: the test can tell.
without_it() {
    objects "$@"
    "$@" whose.o calls.o -L"$LIBS" -lsmartcopy -o program
    none_ours program ./program
}

wherever_it_stands() {
    objects "$@"
    ar rc libcalls.a calls.o
    local line libc=-lc
    [[ $* != *-static* ]] || libc=
    for line in "whose.o $DROPIN libcalls.a" "whose.o calls.o $libc $DROPIN" \
        "$DROPIN whose.o calls.o $DROPIN" "-Wl,--as-needed,--gc-sections $DROPIN -lm whose.o calls.o"; do
        "$@" $line -o program
        all_ours program ./program
    done
}

# By then libc's memcpy is in the program. That must not pass for success.
after_a_static_libc() {
    objects "$@"
    exits 1 "$@" whose.o calls.o -lc $DROPIN -o program
    matches "$err" '(multiple definition|duplicate symbol).*mem'
}

beside_the_library() {
    objects "$@"
    "$@" -I"$SRCDIR/include" -x c -c - -o user.o <<'END'
#include <smartcopy.h>
#include <stdlib.h>
__attribute__((constructor)) static void use(void)
{
    char name[2];
    if (*(char *)(smartcopy_memcpy)(name, smartcopy_kernel_name(), 2) != *smartcopy_kernel_name())
        abort();
}
END
    local line archive=$LIBS/libsmartcopy.a
    for line in "$DROPIN $archive" "$archive -Wl,--whole-archive $DROPIN -Wl,--no-whole-archive" \
        "-Wl,--whole-archive $DROPIN $archive -Wl,--no-whole-archive" "$DROPIN -lsmartcopy"; do
        "$@" whose.o calls.o user.o $line -pthread -o program
        all_ours program ./program
    done
    matches "$(nm -Du program)" smartcopy_memcpy
}

# The library has its own, whether or not its host has one, and leaves the host as it was.
in_a_shared_library() {
    objects "$@" -fPIC -DIN_LIBRARY
    "$@" -shared whose.o calls.o $DROPIN -Wl,-z,text,-z,defs -o libcalls.so
    exports_none libcalls.so
    host_of calls "$@"
    all_ours libcalls.so ./host
    host_of calls "$@" $DROPIN
    all_ours libcalls.so ./host

    compile "$1" calls.c
    "$@" calls.o -L. -lcalls -o host
    none_ours libcalls.so ./host
}

# Its libraries still get libc's, even those whose references have no version.
under_a_program_with_libraries() {
    objects "$@" -fPIC -DIN_LIBRARY
    "$@" -shared -nostdlib calls.o -o libcalls.so
    host_of calls "$@" -rdynamic whose.o $DROPIN
    exports_none host
    none_ours host ./host
}

inside_a_static_libc() {
    objects "$@"
    compile "$1" inside-libc.c -fno-builtin
    "$@" whose.o inside-libc.o $DROPIN -o program
    all_ours program ./program
}

static_libc_avoids_the_cliff() {
    need_qemu
    inside_a_static_libc "$@"
    "$@" whose.o inside-libc.o -o bare
    GLIBC_TUNABLES=glibc.cpu.x86_rep_movsb_threshold=2112 owners bare qemu-x86_64 -cpu EPYC-Milan ./bare
    [[ $out == *rep_movsb* ]] || skip "this glibc keeps off the cliff by itself"
    all_ours program qemu-x86_64 -cpu EPYC-Milan ./program
    lacks "$out" rep_movsb
}

with_3_gib_of_data() {
    need_dropin "$@"
    "$@" large.c $DROPIN -o large
    ./large
}

overflows_abort() {
    takes_every_call "$@"
    local name
    for name in mem{cpy,move,pcpy,set}_chk; do
        exits 134 ./program $name
        matches "$err" 'buffer overflow detected'
    done
}

# explained ANSWER LINK-ARGUMENT...
explained() {
    "${@:2}" -s -Wl,--gc-sections -o program
    exits 0 "$SMARTCOPY" run --explain --json -- ./program
    matches "$out" "\"dropin\": *$1"
}

is_recognised() {
    objects "$@"
    explained false "$@" whose.o calls.o
    explained true "$@" whose.o calls.o $DROPIN
}

# A call that asks for a version of glibc's gets that, and a shared library with one still links.
is_not_claimed_for_a_pinned() {
    objects "$CC"
    echo "__asm__(\".symver $1, $1@$2\");" >"$1.h"
    compile "$CC" calls.c -fPIC -include "$1.h"
    "$CC" -shared calls.o $DROPIN -o libpinned.so
    explained false "$CC" whose.o calls.o $DROPIN
}

from_rust() {
    need rustc
    objects "$CC"
    ar rc libwhose.a whose.o
    rustc -O "$SRCDIR/tests/link/calls.rs" -L. -L"$LIBS" -l static=whose "$@" \
        -l static:+whole-archive=smartcopy-dropin -o program
    all_ours program ./program
}

from_go() {
    need go
    need_dropin "$CC"
    sed "s|^libdir=.*|libdir=$LIBS|" "$BUILDDIR/smartcopy-dropin.pc" >smartcopy-dropin.pc
    cat >main.go <<'END'
package main

// #cgo pkg-config: smartcopy-dropin
// #include <string.h>
// static int copies(size_t n) { static char to[9]; return *(char *)memcpy(to, "!", n) == '!'; }
import "C"

func main() { print(C.copies(1)) }
END
    PKG_CONFIG_PATH=$PWD GOCACHE=$PWD/cache go "$@" -o program main.go
    exits 0 ./program
    equal "$err" 1
    lacks "$(nm -Du program)" ' mem(cpy|move|set)'
}

linkers=("$CC -fuse-ld="{lld,mold})
static_linkers=("${linkers[@]/%/ -static}")
rows "plain -lsmartcopy leaves memcpy to libc" without_it "$CC" --all "$CC -static"
rows "it takes every call" takes_every_call "$CC"{,' -static'} --all g++ \
    "$CC "{'-fno-pie -no-pie',-Wl\,-z\,now,-fno-plt,-fuse-ld=gold,-fsanitize=undefined} \
    "$CC -fuse-ld="{lld,mold}{,' -Wl,-z,now',' -fno-pie -no-pie',' -static',' -fPIE -static-pie'} \
    clang 'clang++ -fuse-ld=lld' 'gcc -flto'{,' -static',' -fuse-ld=mold'} 'clang -flto -fuse-ld=lld' \
    'clang -flto=thin -fuse-ld=lld -static' musl-gcc
rows "wherever the flags stand" wherever_it_stands "$CC" --all "${linkers[@]}" "$CC -fuse-ld=gold" \
    "$CC -static" "${static_linkers[@]}" 'musl-gcc -static'
rows "but after a static -lc, the link fails" after_a_static_libc "$CC -static" --all "${static_linkers[@]}"
rows "beside the library, in any order, whole or not" beside_the_library "$CC" --all "${linkers[@]}"
rows "in a shared library, without changing its host" in_a_shared_library "$CC" --all "${linkers[@]}"
rows "in a program, without changing its libraries" under_a_program_with_libraries "$CC" --all "${linkers[@]}"
rows "inside a static libc, before main too" inside_a_static_libc "$CC -static" --all "$CC -static-pie" \
    "${static_linkers[@]}"
rows "on Zen 3 a static libc keeps off the cliff" static_libc_avoids_the_cliff --all "$CC -static"
rows "with 3 GiB of data" with_3_gib_of_data "$CC -mcmodel=large" --all 'gcc -mcmodel=medium' \
    'clang -mcmodel=large -fuse-ld=lld'
rows "the _chk forms still abort" overflows_abort "$CC" --all {"$CC",musl-gcc}' -static'
rows "run --explain sees it in a stripped program" is_recognised "$CC" --all "$CC -static" "${linkers[@]}"
rows "but not where .symver pins a name" is_not_claimed_for_a_pinned 'memcpy GLIBC_2.2.5' --all 'memset GLIBC_2.2.5'
rows "from Rust" from_rust --all '-l static=smartcopy' '-C target-feature=+crt-static'
rows "from Go" from_go --all build
