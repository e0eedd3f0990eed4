#!/usr/bin/env bash
# The amalgamation is the whole library, and compiles with no configure step, under a project's flags.
# shellcheck source=tests/link/link.bash
. "$SRCDIR/tests/link/link.bash"
sh "$SRCDIR/amalgamation/make.sh" "$SRCDIR" 0 vendored
hello=$SRCDIR/examples/vendor/hello.c

# vendor COMPILER [FLAG...]: smartcopy.o and smartcopy-kernels.o.
vendor() {
    "$@" -Wall -Wextra -Wpedantic -Wundef -Werror -Wno-unused-command-line-argument \
        -c vendored/smartcopy{.c,-kernels.S}
}

# C lets two `static int x;` be one variable. C++ does not, and gcc can say so.
static_names_differ() {
    need gcc
    exits 0 gcc -fsyntax-only -Wc++-compat vendored/smartcopy.c
    equal "$(grep -E 'duplicate declaration|redefined' <<<"$err" || true)" ''
}

# It includes itself by name.
assembly_may_be_renamed() {
    need "$1"
    cp vendored/smartcopy-kernels.S renamed.S
    "$@" -c renamed.S vendored/smartcopy-kernels.S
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
    # A resolver would run C before an instrumented program is ready.
    lacks "$(readelf -sW smartcopy.o)" IFUNC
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

keeps_overruns_in_sight() {
    need_toolchain "$1" -fsanitize=address
    vendor "$@" -DSMARTCOPY_DROPIN
    compile "$1" overrun.c
    "$1" -fsanitize=address overrun.o smartcopy{,-kernels}.o -o program
    reports_overruns ./program
}

# CMake gives -fsanitize to C files alone.
stops_a_link_that_would_blind() {
    need_x86_64
    need_toolchain "$@"
    "$@" -DSMARTCOPY_DROPIN -c vendored/smartcopy.c
    "$1" -DSMARTCOPY_DROPIN -c vendored/smartcopy-kernels.S
    exits 1 "$@" -Ivendored "$hello" smartcopy{,-kernels}.o -o hello
    matches "$err" smartcopy_dropin_would_blind_this_sanitizer
}

says_hello() {
    "$@" -Ivendored -D_GNU_SOURCE "$hello" smartcopy{,-kernels}.o -pthread -Wl,-z,now -o hello
    exits 0 setarch -R ./hello
    matches "$out" '^hello, world'
}

runs_under() {
    need_toolchain "$@"
    vendor "$@" -DSMARTCOPY_DROPIN
    says_hello "$@"
}

# Only the C file gets it: no assembly file can follow a C header.
takes_a_forced_include() {
    need "$1"
    [[ -f plain-kernels.o ]] || "$1" -c vendored/smartcopy-kernels.S -o plain-kernels.o
    cp plain-kernels.o smartcopy-kernels.o
    "$@" -Werror -Ivendored -c vendored/smartcopy.c
    says_hello "$1"
}
grep '^#include <' vendored/smartcopy.c | grep -vE 'features|link|valgrind|intrin' |
    sort -u >every-header.h

with_3_gib_of_data() {
    need_x86_64
    need_toolchain "$@"
    vendor "$@" -DSMARTCOPY_DROPIN
    "$@" large.c smartcopy{,-kernels}.o -pthread -o large
    ./large
}

serves_another_cpu() {
    need "$1" "$2"
    vendor "$1" -DSMARTCOPY_DROPIN
    "$1" -static -Ivendored "$hello" smartcopy{,-kernels}.o -Wl,--fatal-warnings -o program
    exits 0 "$2" ./program
    equal "$out" 'hello, world, from the libc kernel'
}

check "no two of the library's files share a static name" static_names_differ
check "a C++ compiler is told that the C file is C" is_not_for_a_cxx_compiler
rows "the assembly file is the same under another name" assembly_may_be_renamed --all 'gcc -DSMARTCOPY_DROPIN'
rows "it works, has every public function, and exports none" is_whole_and_hidden 'gcc -std=c11' --all \
    clang musl-gcc clang-for-2.17
rows "-DSMARTCOPY_DROPIN adds the drop-in" has_the_dropin clang --all 'gcc -O2 -flto' 'musl-gcc -static' \
    'clang -O2 -flto -fuse-ld=lld -static'
rows "AddressSanitizer still sees overruns" keeps_overruns_in_sight --all gcc 'clang -fsanitize=address'
rows "a link that would blind a sanitizer stops" stops_a_link_that_would_blind --all \
    'clang -fsanitize=address' 'clang-23 -fsanitize='{thread,type}
rows "it runs under a project's flags" runs_under --all {gcc,clang}' -masm=intel' \
    'clang '{-fsanitize=safe-stack,-fmemory-profile,-fsanitize=memory,-fxray-instrument} \
    'clang-23 '{-Weverything,-fsanitize=type,-fmemory-profile} \
    'gcc '{-pg,-finstrument-functions,-fsplit-stack,--coverage,'-fstack-protector-all -static'} \
    'gcc -std=c99 -fshort-enums -funsigned-char -fcommon -Wdeclaration-after-statement -Wcast-qual'
rows "it takes a forced include" takes_a_forced_include --all {gcc,clang}' -include every-header.h' \
    'gcc -std=c11 -include stdio.h -include stdlib.h -include string.h' 'gcc -include smartcopy.h' \
    'gcc -include smartcopy/arena.h'
rows "with 3 GiB of data" with_3_gib_of_data --all {gcc,clang-23}' -mcmodel=large'
rows "off x86-64 it leaves the copies to libc" serves_another_cpu --all 'aarch64-linux-gnu-gcc qemu-aarch64' \
    'powerpc-linux-gnu-gcc qemu-ppc'
