#!/usr/bin/env bash
# Whatever starts under `smartcopy run` works as it does bare: sandboxed, sanitized or 32-bit.
# shellcheck source=tests/preload/preloads.sh
source "$SRCDIR/tests/preload/preloads.sh"

unset LD_PRELOAD GLIBC_TUNABLES SMARTCOPY_FILTERS_TRIED
ulimit -c 0
run=("$SMARTCOPY" run --memcpy --io --tunable --)
jail=$BUILDDIR/tests/preload/jail
reader=("$BUILDDIR/tests/preload/drain" read file 8 65536 2)
forking=(sh -c '"$@"; exit' -)
truncate -s 1M file
declare -A numbers=([statx]=332 [fstatfs]=138 [lseek]=8 [rt_sigprocmask]=14 [readv]=19 [preadv]=295
    [prctl]=157 [readlink]=89 [getxattr]=191 [poll]=7 [clone]=56 [reboot]=169)

# steers COUNT COMMAND...: COMMAND lacks only the program to run.
steers() {
    need_strace
    exits 0 strace -f -o log -e trace=readv "${@:2}" "${reader[@]}"
    equal "$out $(grep -c 'readv(9' log || true)" "131072 $1"
}

stays_out_under_a_filter() {
    local filter=("$jail" not "${numbers[$1]}")
    steers 0 "${filter[@]}" "${run[@]}"
    exits 0 "${filter[@]}" "${run[@]::5}" --explain true
    matches "$out" 'io preload +misses +a seccomp filter forbids'
    steers 0 "${run[@]}" "${filter[@]}"
}

# The jail allows what strace saw of the bare program, from its execve on.
meets_no_new_call() {
    need_strace
    strace -n -o log "${reader[@]}" >/dev/null
    local own
    mapfile -t own < <(sed -En 's/^\[ *([0-9]+)\] \w+\(.*/\1/p' log | sort -u)
    steers 0 "${run[@]}" "$jail" only "${own[@]}"
    steers 0 "$SMARTCOPY" run --no-io "$jail" only "${own[@]}"
    steers 0 "$jail" only "${own[@]}" "$SMARTCOPY" run
    equal "$err" ""
}

# With a fix that misses, so that there is something to warn of.
does_without() {
    local filter=("$jail" not "${numbers[$1]}") parent
    for parent in 'exec "$@"' '"$@"; exit'; do
        exits 0 env SMARTCOPY_TUNABLES=prefault_min=never "${filter[@]}" sh -c "$parent" - \
            "$SMARTCOPY" run --prefault cat /proc/self/maps
        matches "$out" libsmartcopy-memcpy.so
        equal "$err" ""
    done
}

keeps_the_gain_under_a_harmless_filter() {
    local harmless=("$jail" not "${numbers[reboot]}")
    steers 2 "${harmless[@]}" "${run[@]}" "${forking[@]}"
    steers 0 "${harmless[@]}" "${run[@]}" "$jail" not "${numbers[readv]}"
}

# As in a container, where the parent has the filter too. A service's may forbid the trial itself.
tries_by_default_only_where_it_has_been_forked() {
    exits 0 "$SMARTCOPY" run --explain
    [[ $out =~ io\ preload\ +on ]] || skip "the io preload is off by default on this CPU"
    steers 2 "$jail" not "${numbers[reboot]}" "${forking[@]}" "$SMARTCOPY" run
    steers 0 "$jail" not "${numbers[clone]}" "$SMARTCOPY" run
    exits 0 "$jail" not "${numbers[clone]}" "$SMARTCOPY" run --explain
    matches "$out" "io preload +misses .* tries them in a child"
}

# The filter kills on statx. The argument is what is opened to find prctl.
ctypes_filter() {
    need /usr/bin/python3
    exits 0 "${run[@]}" /usr/bin/python3 -ISc 'if True:
        import ctypes as c, mmap, struct, sys
        rules = c.create_string_buffer(struct.pack("HBBI" * 4, 32, 0, 0, 0, 21, 0, 1, 332,
                                                   6, 0, 0, 1 << 31, 6, 0, 0, 0x7fff0000))
        prctl, zero = c.CDLL(sys.argv[1] or None).prctl, c.c_long(0)
        assert prctl(38, c.c_long(1), zero, zero, zero) == 0
        assert prctl(22, c.c_long(2), struct.pack("HP", 4, c.addressof(rules))) == 0
        print(open("file", "rb", 0).readinto(memoryview(mmap.mmap(-1, 1 << 17))[8:]))' "$1"
    equal "$out" 131064
}

# sanitized REPORT COMPILER FLAG...
sanitized() {
    need "$2"
    "${@:2}" -w -fno-builtin -xc - -o sanitized <<<'#include <string.h>
        #include <stdlib.h>
        #include <unistd.h>
        int main(int argc, char **argv) {
            char *block = malloc(70000), *other = calloc(80000, 1);
            if (*argv[1] == 99) memcpy(block, other, atoi(argv[2]));
            else read(0, block, atoi(argv[2]));
            free(block), free(other); }' || skip "'${*:2}' does not work here"
    local -x ASAN_OPTIONS=symbolize=0:detect_leaks=0
    local how child=(setarch -R "${run[@]}" "${forking[@]}" ./sanitized)
    for how in copy read; do
        exits 0 "${child[@]}" $how 70000 <file
        equal "$err" ""
        [[ $1 ]] || continue
        exits 1 "${child[@]}" $how 70001 <file
        matches "$err" "$1"
    done
}

clangs_shared_asan() {
    need clang
    sanitized heap-buffer-overflow clang -fsanitize=address -shared-libasan \
        -Wl,-rpath,"$(clang -print-runtime-dir)"
}

# is_silent_in_32_bits COMMAND
is_silent_in_32_bits() {
    need gcc
    [[ -e /lib/ld-linux.so.2 ]] || skip "there is no 32-bit loader"
    gcc -m32 -nostdlib -pie -fPIE -xc - -o small \
        <<<'void _start(void) { __asm__("int %0" : : "i"(128), "a"(1), "b"(7)); }'
    exits 7 ./small
    exits 7 "$1" run --memcpy --io --tunable --prefault -- "${forking[@]}" ./small
    equal "$err" ""
    exits 0 "$1" run --memcpy -- "${forking[@]}" cat /proc/self/maps
    matches "$out" libsmartcopy-memcpy.so
}

from_a_path_with_a_space() {
    copy_the_build "my tools"
    is_silent_in_32_bits "$copy"
}

for call in statx fstatfs lseek rt_sigprocmask readv preadv; do
    check_preloaded "a filter that kills on $call, outside or inside run, kills nothing" \
        stays_out_under_a_filter $call
done
check_preloaded "nor does one that allows only the program's own calls" meets_no_new_call
for call in readlink getxattr poll; do
    check_preloaded "run itself does without $call where a filter kills on it" does_without $call
done
check_preloaded "and without prctl" steers 0 "$jail" not "${numbers[prctl]}" "${run[@]}"
check_preloaded "a harmless filter keeps the gain, until another is added" \
    keeps_the_gain_under_a_harmless_filter
check_preloaded "by default a filter is tried only where that is safe" \
    tries_by_default_only_where_it_has_been_forked
check_preloaded "a filter from Python's ctypes is noticed" ctypes_filter ""
check_preloaded "also through a handle on libc" ctypes_filter libc.so.6
check_preloaded "gcc's ASan starts, and reports" sanitized heap-buffer-overflow gcc -fsanitize=address
check_preloaded "so does clang's" sanitized heap-buffer-overflow clang -fsanitize=address
check_preloaded "and its shared one" clangs_shared_asan
check_preloaded "and a 32-bit one" sanitized heap-buffer-overflow gcc -m32 -fsanitize=address
check_preloaded "TSan starts" sanitized "" gcc -fsanitize=thread
check_preloaded "so does MSan" sanitized "" clang -fsanitize=memory
check_preloaded "a 32-bit child prints nothing" is_silent_in_32_bits "$SMARTCOPY"
check_preloaded "also when our path has a space" from_a_path_with_a_space
