#!/usr/bin/env bash
# strace shows which reads the io preload steers, where they land, and which system calls it adds.
# shellcheck source=tests/preload/preloads.sh
source "$SRCDIR/tests/preload/preloads.sh"

drain=$BUILDDIR/tests/preload/drain
truncate -s 16M file
truncate -s 65535 small
truncate -s 100000 short

# calls EXPECTED DRAIN_ARGUMENT...: the system calls from the opening of the source to the end, with
# their counts, but for drain's own.
calls() {
    need_strace
    exits 0 strace -o log -E LD_PRELOAD="$IO_PRELOAD" "$drain" "${@:2}"
    equal "$(sed -En '1,/^dup2/d; /^(write|brk|prctl|getrandom|(new)?fstat(at)?|exit_group)\(/d; s/^(\w+)\(.*/\1/p' log |
        sed 1d | sort | uniq -c | xargs)" "$1"
}

# strace prints the addresses in a vector only for a call that failed, so we have it fail one.
lands_clear_of_the_window() {
    need_strace
    exits 0 strace -o log -e trace=readv -e inject=readv:error=EINVAL -E LD_PRELOAD="$IO_PRELOAD" \
        "$drain" read file "$1" 65536 1
    matches "$(<log)" 'iov_len=([0-9]+)\}, [^}]*=([0-9]+)\}, \{iov_base=(0x[0-9a-f]+), iov_len=[0-9]{5}'
    local distance=$(((BASH_REMATCH[3] - BASH_REMATCH[1] - BASH_REMATCH[2]) % 4096))
    ((distance > 127)) || fail "the distance is $distance"
}

# steers_on CPU COUNT PAGE_OFFSET SIZE: of two reads.
steers_on() {
    need_qemu
    exits 0 qemu-x86_64 -strace -cpu "$1" -E LD_PRELOAD="$IO_PRELOAD" "$drain" read file "$3" "$4" 2
    equal "$(grep -c ' readv(9' <<<"$err" || true)" "$2"
}

looks="3 fcntl 1 fstatfs" held="9 rt_sigprocmask 3 statx"
for call in read __read_chk fread fread_unlocked __fread_chk __fread_unlocked_chk; do
    check_preloaded "$call from a file is steered" calls "$looks 3 lseek 3 readv $held" $call file 8 98304 3
done
for call in pread pread64 __pread_chk __pread64_chk; do
    check_preloaded "$call from a file is steered" calls "$looks 3 preadv $held" $call file 8 98304 3
done
for offset in 1 15; do
    check_preloaded "a read to page + $offset lands clear of the window" lands_clear_of_the_window $offset
done

while IFS='|' read -r behaviour arguments expected; do
    # shellcheck disable=SC2086 # a list of words
    check_preloaded "${behaviour%%  *}" calls "${expected# }" $arguments
done <<'END'
a read just below the window costs no system call  | read file 0 65536 3           | 3 read
nor one just above it                              | read file 32 65536 3          | 3 read
nor a small one                                    | read file 8 65535 3           | 3 read
a small file is read plainly                       | pread small 8 65536 1         | 1 fcntl 1 fstatfs 1 pread64 1 statx
so is the end of a large one                       | pread short 8 65536 2         | 2 fcntl 1 fstatfs 1 pread64 1 preadv 3 rt_sigprocmask 2 statx
a pipe                                             | read pipe:65536 8 65536 3     | 3 read 3 statx
a file in /proc                                    | read /proc/version 8 65536 1  | 1 fstatfs 1 read 1 statx
a socket is soon left alone                        | read socket:100 8 65536 100   | 100 read 8 statx
and so is a device                                 | read /dev/zero 8 65536 100    | 100 read 8 statx
END

zen3=EPYC-Milan zen4=EPYC-Milan,model=17
check_preloaded "Zen 3 steers the whole window" steers_on $zen3 2 31 65536
check_preloaded "Zen 4 steers its steep half" steers_on $zen4 2 15 65536
check_preloaded "but not what may be in its cache, in the other half" steers_on $zen4 0 16 4194304
check_preloaded "only what cannot be" steers_on $zen4 2 16 8388608
