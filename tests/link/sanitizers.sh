#!/usr/bin/env bash
# However a sanitizer comes into the process, the drop-in hides no call from it.
# shellcheck disable=SC2086 # several flags in a word
# shellcheck source=tests/link/link.bash
. "$SRCDIR/tests/link/link.bash"

# Where a runtime is linked, the flags add nothing and hide none of its interceptors. mold does
# prefer the drop-in to the weak names in gcc's shared one, and it then steps aside as it runs.
is_left_out() {
    need_dropin "$@"
    compile "$1" overrun.c "${@:2}"
    "$@" overrun.o -o bare
    "$@" overrun.o $DROPIN -o program
    [[ $* == gcc*mold* ]] || lacks "$(nm program)" smartcopy
    equal "$(nm -Dj --defined-only program | sort)" "$(nm -Dj --defined-only bare | sort)"
    [[ $* != *address* ]] || reports_overruns ./program
}

# No runtime has all of the drop-in's names. A program that uses the others still links, and works.
has_every_name() {
    objects "$@"
    "$@" whose.o calls.o $DROPIN -o program
    none_ours program setarch -R ./program
    matches "$(nm -D --defined-only program)" ' memcpy'$'\n'
    exits 134 setarch -R ./program mempcpy_chk
    matches "$err" 'buffer overflow detected'
}

stops_for_the_other_names() {
    objects "$@"
    exits 1 "$@" whose.o calls.o $DROPIN -o program
    matches "$err" 'duplicate symbol.*smartcopy-dropin.*interceptor'
}

cannot_be_forced_in() {
    need_dropin "$@"
    compile "$1" overrun.c
    exits 1 "$@" overrun.o -Wl,--whole-archive $DROPIN -Wl,--no-whole-archive -o program
    matches "$err" smartcopy_dropin_would_blind_this_sanitizer
}

# The flags are those of the host, which opens an ordinary library.
steps_aside_in_a_library() {
    need_dropin "$@"
    objects "$1" -fPIC -DIN_LIBRARY
    compile "$1" overrun.c -fPIC -DIN_LIBRARY
    "$1" -shared whose.o calls.o $DROPIN -o libcalls.so
    "$1" -shared overrun.o $DROPIN -o liboverrun.so
    "$@" -x c - -ldl -o host <<'END'
#include <dlfcn.h>
int main(int argc, char **argv)
{
    int (*const run)(int, char **) = dlsym(dlopen(argv[1], RTLD_NOW), "library_main");
    return run(argc - 1, argv + 1);
}
END
    none_ours libcalls.so setarch -R ./host libcalls.so
    [[ $* != *address* ]] || reports_overruns ./host liboverrun.so
}

steps_aside_for_a_preloaded_one() {
    need_toolchain gcc -fsanitize=address
    need_dropin "$@"
    compile "$1" overrun.c "${@:2}"
    "$@" overrun.o $DROPIN -o program
    reports_overruns env LD_PRELOAD="$(gcc -print-file-name=libasan.so)" ./program
}

# stays_under NAME...: a preload that defines only these is no sanitizer.
stays_under() {
    objects "$CC"
    "$CC" whose.o calls.o $DROPIN -o program
    local name
    for name; do
        case $name in
        malloc) echo 'void *__libc_malloc(long); void *malloc(long n) { return __libc_malloc(n); }' ;;
        *) echo "void $name(void) { __builtin_trap(); }" ;;
        esac
    done | "$CC" -fno-builtin -shared -fPIC -x c - -o other.so
    all_ours program env LD_PRELOAD=./other.so ./program
}

asan=-fsanitize=address
rows "it is left out" is_left_out "gcc $asan" --all "clang $asan" {gcc,clang}" $asan -fuse-ld="{lld,mold} \
    {gcc,clang}' -fsanitize=thread' 'clang -fsanitize=memory' "gcc $asan -static-libasan" \
    'clang-23 -fsanitize=numerical'
rows "fortified calls and mempcpy leave it out too" has_every_name "clang $asan" --all "clang-23 $asan" \
    "gcc $asan -static-libasan" "clang $asan -fuse-ld="{gold,lld} 'clang -fsanitize='{thread,memory}
rows "but mold passes over the weak forwarders, and stops" stops_for_the_other_names --all \
    "clang $asan -fuse-ld=mold"
rows "forced in, it stops the link and says why" cannot_be_forced_in "clang $asan" --all "clang-23 $asan" \
    "gcc $asan -static-libasan" "clang $asan -fuse-ld=lld" 'clang -fsanitize='{thread,memory}
rows "in a library it steps aside" steps_aside_in_a_library "gcc $asan -static-libasan" --all \
    {gcc,clang,clang-23}" $asan" {gcc,clang}' -fsanitize=thread' 'gcc -fsanitize=thread -static-libtsan' \
    'clang -fsanitize=memory' "gcc $asan -static-libasan "{-fuse-ld={gold,lld,mold},-Wl\,--hash-style=sysv}
rows "it steps aside for a preloaded one" steps_aside_for_a_preloaded_one "$CC -fuse-ld=mold" --all \
    "$CC -fuse-ld="{bfd,gold,lld}{,' -fno-pie -no-pie'}
rows "but not for any preload" stays_under malloc 'memcpy memmove memset'
