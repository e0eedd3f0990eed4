#!/usr/bin/env bash
# A child inherits LD_PRELOAD whatever its C library. Every preload must load there in silence.
# shellcheck source=tests/preload/preloads.sh
source "$SRCDIR/tests/preload/preloads.sh"

preloads=("$LIBS"/libsmartcopy-*.so)
all=$(IFS=: && echo "${preloads[*]}")

# build LIBC PROGRAM [FLAG...]: makes ./PROGRAM.LIBC.
build() {
    compiler_for "$1"
    [[ -f $2.$1 ]] ||
        "${compiler[@]}" -O1 -D_GNU_SOURCE -fno-builtin "$SRCDIR/tests/preload/$2.c" -o "$2.$1" "${@:3}"
}

asks_no_more_than_glibc_2_17() {
    need readelf
    equal "$(readelf -d "$1" | grep NEEDED | grep -v '\[libc.so.6]' || true)" ""
    equal "$(readelf -V "$1" | grep -Eo 'Name: GLIBC_\S+' | grep -Ev '_2\.([0-9]|1[0-7])(\.|$)' || true)" ""
}

# loads LIBC PRELOADS COUNT
loads() {
    build "$1" everyday
    local now
    for now in "" 1; do
        exits 0 env LD_BIND_NOW=$now LD_PRELOAD="$2" "./everyday.$1"
        equal "$out$err" "$3"
    done
}

all_load() {
    local preload
    for preload in "${preloads[@]}"; do
        loads "$1" "$preload" 1
    done
    loads "$1" "$all" ${#preloads[@]}
}

runs_as_a_child() {
    build "$1" everyday
    exits 0 "$SMARTCOPY" run --memcpy --io --prefault --tunable -- sh -c "./everyday.$1"
    matches "$out$err" "^$2\$"
    exits 0 "$SMARTCOPY" profile --output report -- sh -c "./everyday.$1 2>errors"
    equal "$(<errors)" ""
}

# The io preload looks into FILE, and must find glibc's functions in libpthread too.
the_io_preload_works() {
    need_strace
    build "$1" twins -pthread -ldl
    exits 0 env LD_PRELOAD="$IO_PRELOAD:$MEMCPY_PRELOAD" "./twins.$1" 1 60
    exits 0 strace -o log -e trace=readv -E LD_PRELOAD="$IO_PRELOAD" "./twins.$1" 1 100
    grep -q 'readv(' log
}

# The plugin is only on the run path of the library that opens it, so dlopen must know its caller.
# finds_a_plugin LIBC STATUS [FLAG...]: musl and ASan miss it by themselves, and give 2 for 3.
finds_a_plugin() {
    compiler_for "$1"
    mkdir -p plugins
    "${compiler[@]}" -shared -xc - -o plugins/libplugin.so <<<'int plugin;'
    # shellcheck disable=SC2016 # for the loader
    "${compiler[@]}" -shared -fPIC -xc - -o libhost.so -ldl -Wl,-rpath,'$ORIGIN/plugins' <<<'
        void *dlopen(const char *, int);
        int opens(const char *name) { return dlopen(name, 2) != 0; }'
    "${compiler[@]}" "${@:3}" -xc - -o host -L. -lhost -ldl -Wl,-rpath,"$PWD" <<<'int opens(const char *);
        int main(void) { return opens("libplugin.so") + 2 * opens(0) + 4 * opens("libabsent.so"); }'
    exits "$2" setarch -R ./host
    exits "$2" setarch -R env LD_PRELOAD="$IO_PRELOAD:$MEMCPY_PRELOAD" ./host
    equal "$err" ""
}

for preload in "${preloads[@]}"; do
    check_preloaded "${preload##*/} needs libc alone, and no version past 2.17" \
        asks_no_more_than_glibc_2_17 "$preload"
done
for libc in 2.17 2.28 musl; do
    check_preloaded "they load, alone and together, under ${libc/#2/glibc 2}" all_load $libc
done
for libc in 2.17 2.28; do
    check_preloaded "a child of run or of profile runs under glibc $libc" runs_as_a_child $libc 3
    check_preloaded "the io preload steers reads and matches glibc $libc" the_io_preload_works $libc
done
for libc in 2.17 2.28 ours; do
    check_preloaded "dlopen searches its caller's run path: $libc" finds_a_plugin $libc 3
done
check_preloaded "it works as bare under musl" finds_a_plugin musl 2
check_preloaded "and with ASan" finds_a_plugin ours 2 -fsanitize=address
# musl's loader does not expand $PLATFORM, and passes over a preload that it cannot find.
check_preloaded "a child of run or of profile runs under musl" runs_as_a_child musl '[03]'
