#!/usr/bin/env bash
# The drop-in's link flags send a program's copies and fills to the kernels, however it is built.
# shellcheck disable=SC2086 # several flags in a word
# shellcheck source=tests/link/link.bash
. "$SRCDIR/tests/link/link.bash"
export LD_LIBRARY_PATH=$LIBS:$PWD
ulimit -c 0

# need_dropin COMPILER [FLAG...]: sets $DROPIN to the link flags.
need_dropin() {
    need_x86_64
    need pkg-config
    need_archive "$LIBS/libsmartcopy-dropin.a"
    need_toolchain "$@"
    DROPIN=$(pkg-config --define-variable=libdir="$LIBS" --libs "$BUILDDIR/smartcopy-dropin.pc")
}

# objects COMPILER [FLAG...]: whose.o and calls.o.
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

built_with() {
    objects "$@"
    "$@" whose.o calls.o $DROPIN -o program
    all_ours program ./program
    exports_none program
}

# The control: the test can tell.
without_it() {
    objects "$@"
    "$@" whose.o calls.o -L"$LIBS" -lsmartcopy -o program
    owners program ./program
    matches "$out" theirs
    lacks "$out" ours
}

wherever_it_stands() {
    objects "$@"
    ar rc libcalls.a calls.o
    local line libc=-lc
    [[ $* != *-static* ]] || libc=
    for line in "$DROPIN whose.o calls.o" "whose.o $DROPIN libcalls.a" "whose.o calls.o $libc $DROPIN" \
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
    local library line
    for library in "$LIBS"/libsmartcopy.{a,so}; do
        for line in "$DROPIN $library" "$library $DROPIN"; do
            "$@" whose.o calls.o user.o $line -o program
            all_ours program ./program
        done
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
    owners libcalls.so ./host
    matches "$out" theirs
    lacks "$out" ours
}

# Its libraries still get libc's, even those whose references have no version.
under_a_program_with_libraries() {
    objects "$@" -fPIC -DIN_LIBRARY
    "$@" -shared -nostdlib calls.o -o libcalls.so
    host_of calls "$@" -rdynamic whose.o $DROPIN
    exports_none host
    owners host ./host
    lacks "$out" ours
}

from_rust() {
    need rustc
    objects "$CC"
    local flags=(-C link-args="$DROPIN")
    (($# == 0)) || flags=("$@")
    ar rc libwhose.a whose.o
    rustc -O "$SRCDIR/tests/link/calls.rs" -L. -l static=whose "${flags[@]}" -o program
    all_ours program ./program
}

overflows_abort() {
    objects "$@"
    "$@" whose.o calls.o $DROPIN -o program
    local name
    for name in mem{cpy,move,pcpy,set}_chk; do
        exits 134 ./program $name
        matches "$err" 'buffer overflow detected'
    done
}

tears_no_word() {
    need_dropin "$CC"
    local build=("$CC" -fno-builtin -D_GNU_SOURCE -I"$SRCDIR" -I"$SRCDIR/include"
        "$SRCDIR"/tests/{link/words.c,copy/trace.c})
    "${build[@]}" $DROPIN -o linked
    ./linked
    "${build[@]}" -o bare
    LD_PRELOAD=$LIBS/libsmartcopy-memcpy.so exits 0 ./bare
    equal "$err" ''
}

the_preload_has_the_same_names() {
    objects gcc # clang turns some of these calls into others
    gcc whose.o calls.o -o program
    LD_DEBUG=bindings LD_PRELOAD=$LIBS/libsmartcopy-memcpy.so exits 0 ./program
    local name bindings=$err
    for name in mem{cpy,move,pcpy,set} __mempcpy __mem{cpy,move,pcpy,set}_chk; do
        matches "$(grep "file ./program .*symbol .$name'" <<<"$bindings")" libsmartcopy-memcpy.so
    done
    LD_PRELOAD=$LIBS/libsmartcopy-memcpy.so exits 134 ./program memset_chk
    matches "$err" 'buffer overflow detected'
    lacks "$(nm "$LIBS/libsmartcopy-memcpy.so")" __interceptor_
}

small_copies_stay_inline() {
    need objdump
    need_dropin "$1"
    "$1" -O2 -D_FORTIFY_SOURCE=2 -shared -fPIC -x c - -x none $DROPIN -o small.so <<'END'
#include <string.h>
void small(char *a, char *b, const char *c) { memcpy(a, c, 24), memset(b, 0, 16); }
END
    exits 0 objdump --disassemble=small small.so
    matches "$out" '<small>:.*ret'
    lacks "$out" 'call|jmp'
}

copies_inside_static_libc() {
    need_dropin "$@"
    compile "$1" whose.c
    compile "$1" inside-libc.c -fno-builtin
    "$@" whose.o inside-libc.o $DROPIN -o program
    all_ours program ./program
}

static_libc_avoids_the_cliff() {
    need_qemu
    copies_inside_static_libc "$CC" -static
    "$CC" -static whose.o inside-libc.o -o bare
    GLIBC_TUNABLES=glibc.cpu.x86_rep_movsb_threshold=2112 owners bare qemu-x86_64 -cpu EPYC-Milan ./bare
    [[ $out == *rep_movsb* ]] || skip "this glibc keeps off the cliff by itself"
    all_ours program qemu-x86_64 -cpu EPYC-Milan ./program
    lacks "$out" rep_movsb
}

# Where a sanitizer's runtime is linked, the flags add nothing and hide none of its interceptors.
# mold does prefer the drop-in to the weak names in gcc's, and it then steps aside as it runs.
is_left_out() {
    need_dropin "$@"
    compile "$1" overrun.c "${@:2}"
    "$@" overrun.o -o bare
    "$@" overrun.o $DROPIN -o program
    [[ $* == gcc*mold* ]] || lacks "$(nm program)" smartcopy
    equal "$(nm -Dj --defined-only program | sort)" "$(nm -Dj --defined-only bare | sort)"
    [[ $* != *address* ]] || reports_overruns ./program
}

# steps_aside_in_a_sanitized_host COMPILER FLAG...: the flags are the host's alone.
steps_aside_in_a_sanitized_host() {
    need_dropin "$@"
    objects "$1" -fPIC -DIN_LIBRARY
    "$1" -shared whose.o calls.o $DROPIN -o libcalls.so
    matches "$(nm libcalls.so)" smartcopy
    host_of calls "$@"
    owners libcalls.so setarch -R ./host
    matches "$out" theirs
    lacks "$out" ours

    [[ $* == *address* ]] || return 0
    compile "$1" overrun.c -fPIC -DIN_LIBRARY
    "$1" -shared overrun.o $DROPIN -o liboverrun.so
    host_of overrun "$@"
    reports_overruns ./host
}

is_recognised() {
    objects "$@"
    "$@" whose.o calls.o -s -Wl,--gc-sections -o bare
    exits 0 "$SMARTCOPY" run --explain --json -- ./bare
    matches "$out" '"dropin": *false'
    "$@" whose.o calls.o -s -Wl,--gc-sections $DROPIN -o program
    exits 0 "$SMARTCOPY" run --explain --json -- ./program
    matches "$out" '"dropin": *true'
}

check "plain -lsmartcopy leaves memcpy to libc" without_it "$CC"
check "and so it does in a static program" without_it "$CC" -static
for linker in bfd lld mold; do
    with="$CC -fuse-ld=$linker"
    for flags in -Wl,-z,lazy -Wl,-z,now '-fno-pie -no-pie' -static '-fPIE -static-pie'; do
        check "$linker: a program built with $flags" built_with $with $flags
    done
    check "$linker: wherever the flags stand" wherever_it_stands $with
    check "$linker: wherever they stand in a static link" wherever_it_stands $with -static
    check "$linker: but after a static -lc, the link fails" after_a_static_libc $with -static
    check "$linker: beside the archive or the shared library" beside_the_library $with
    check "$linker: in a shared library, without changing its host" in_a_shared_library $with
    check "$linker: in a program, without changing its libraries" under_a_program_with_libraries $with
    check "$linker: the copies inside a static libc, before main too" copies_inside_static_libc $with -static
    check "$linker: run --explain sees it in a stripped program" is_recognised $with
    for compiler in gcc clang; do
        check "$linker: $compiler's AddressSanitizer still reports overruns" \
            is_left_out $compiler -fuse-ld=$linker -fsanitize=address
    done
done
for with in clang g++ 'clang++ -fuse-ld=lld' 'gcc -flto' 'gcc -flto -static' 'gcc -flto -fuse-ld=mold' \
    'clang -flto -fuse-ld=lld' 'clang -flto=thin -fuse-ld=lld -static' 'gcc -fno-plt' \
    'gcc -fuse-ld=gold' 'gcc -fsanitize=undefined' musl-gcc 'musl-gcc -static'; do
    check "a program built with $with" built_with $with
done
check "musl: wherever the flags stand in a static link" wherever_it_stands musl-gcc -static
check "the copies inside a static-pie libc" copies_inside_static_libc "$CC" -static-pie
check "on Zen 3 a static libc keeps off the cliff" static_libc_avoids_the_cliff
check "a Rust program" from_rust
check "a static Rust program" from_rust -C target-feature=+crt-static -L "$LIBS" \
    -l static:+whole-archive=smartcopy-dropin
for with in "$CC" "$CC -static" 'musl-gcc -static'; do
    check "$with: the _chk forms still abort" overflows_abort $with
done
for compiler in gcc clang; do
    check "$compiler: small constant copies stay inline" small_copies_stay_inline $compiler
    check "$compiler: it is left out under ThreadSanitizer" is_left_out $compiler -fsanitize=thread
done
for with in {gcc,clang}' -fsanitize='{address,thread} 'gcc -fsanitize=address -static-libasan' \
    'clang -fsanitize=memory'; do
    check "a library steps aside in a host built with $with" steps_aside_in_a_sanitized_host $with
done
check "it is left out under MemorySanitizer" is_left_out clang -fsanitize=memory
check "run --explain sees it in a static program" is_recognised "$CC" -static
check "the memcpy preload has the same names, memset among them" the_preload_has_the_same_names
check "linked or preloaded, no other thread sees half a word" tears_no_word
