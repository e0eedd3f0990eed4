#!/usr/bin/env bash
# The amalgamation is the whole library, and compiles with no configure step and no flags.
# shellcheck disable=SC2086 # several flags in a word
# shellcheck source=tests/link/link.bash
. "$SRCDIR/tests/link/link.bash"
sh "$SRCDIR/amalgamation/make.sh" "$SRCDIR" 0 vendored

# vendor COMPILER [FLAG...]: smartcopy.o and smartcopy-kernels.o.
vendor() {
    "$@" -Wall -Wextra -Wpedantic -Wundef -Werror -Wno-unused-command-line-argument \
        -c vendored/smartcopy{.c,-kernels.S}
}

# C lets two `static int x;` be one variable. C++ does not, and gcc can say so.
static_names_differ() {
    need gcc
    exits 0 gcc -fsyntax-only -DSMARTCOPY_DROPIN -Wc++-compat vendored/smartcopy.c
    equal "$(grep -E 'duplicate declaration|redefined' <<<"$err" || true)" ''
}

# It includes itself by name.
assembly_may_be_renamed() {
    need gcc
    cp vendored/smartcopy-kernels.S renamed.S
    gcc -DSMARTCOPY_DROPIN -c renamed.S vendored/smartcopy-kernels.S
    cmp renamed.o smartcopy-kernels.o
}

is_not_for_a_cxx_compiler() {
    need g++
    exits 1 g++ -E vendored/smartcopy.c -o /dev/null
    matches "$err" 'smartcopy.c is C'
}

is_whole_and_hidden() {
    need_toolchain "$@"
    vendor "$@" -fPIC
    "$@" -shared smartcopy{,-kernels}.o -Wl,-z,defs,--fatal-warnings -pthread -o plugin.so
    exports_none plugin.so
    matches "$(readelf -lW plugin.so | grep GNU_STACK)" ' RW +0'
    grep -oE '^ +smartcopy_\w+' "$SRCDIR/smartcopy.map" | tr -d ' ' | sort >declared
    equal "$(nm -gj --defined-only smartcopy{,-kernels}.o | sort | comm -13 - declared)" ''
    equal "$(nm -gj --defined-only smartcopy{,-kernels}.o | grep -vE '^smartcopy|^$' || true)" ''
    # A weak name of libc's or a sanitizer's would never be found, were it hidden.
    lacks "$(readelf -sW smartcopy.o | grep -v ' smartcopy_')" 'HIDDEN +UND'
    "$@" -Ivendored "$SRCDIR/tests/copy/user.c" smartcopy{,-kernels}.o -pthread -o user
    ./user
}

has_the_dropin() {
    need_x86_64
    need_toolchain "$@"
    vendor "$@" -DSMARTCOPY_DROPIN
    compile "$1" whose.c
    compile "$1" calls.c
    "$@" whose.o calls.o smartcopy{,-kernels}.o -pthread -o program
    all_ours program ./program
}

# steps_aside COMPILER [FLAG]: whether or not it is compiled with the sanitizer's flag.
steps_aside() {
    need_toolchain "$1" -fsanitize=address
    vendor "$@" -DSMARTCOPY_DROPIN
    compile "$1" overrun.c
    "$1" -fsanitize=address overrun.o smartcopy{,-kernels}.o -o program
    reports_overruns ./program
}

serves_another_cpu() {
    need aarch64-linux-gnu-gcc qemu-aarch64
    vendor aarch64-linux-gnu-gcc -DSMARTCOPY_DROPIN
    aarch64-linux-gnu-gcc -static -Ivendored "$SRCDIR/examples/vendor/hello.c" smartcopy{,-kernels}.o \
        -Wl,--fatal-warnings -o program
    exits 0 qemu-aarch64 ./program
    equal "$out" 'hello, world, from the libc kernel'
}

check "no two of the library's files share a static name" static_names_differ
check "the assembly file is the same under another name" assembly_may_be_renamed
check "a C++ compiler is told that the C file is C" is_not_for_a_cxx_compiler
for with in 'gcc -std=c11' clang musl-gcc; do
    check "$with: it works, has every public function, and exports none" is_whole_and_hidden $with
done
for with in 'gcc -O2' 'clang -O2 -flto -fuse-ld=lld -static' 'musl-gcc -static'; do
    check "$with: -DSMARTCOPY_DROPIN adds the drop-in" has_the_dropin $with
done
for with in gcc clang 'clang -fsanitize=address'; do
    check "$with: the drop-in steps aside under AddressSanitizer" steps_aside $with
done
check "off x86-64 it links, and leaves the copies to libc" serves_another_cpu
