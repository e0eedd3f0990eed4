#!/usr/bin/env bash
# strace shows where large reads land, and which system calls the io preload adds.
# shellcheck source=tests/tap.sh
source "$SRCDIR/tests/tap.sh"
# shellcheck source=tests/preload/preloads.sh
source "$SRCDIR/tests/preload/preloads.sh"

drain=$BUILDDIR/tests/preload/drain
truncate -s 64M file
$CC "$SRCDIR/tests/preload/reader.c" -o reader

# plain_reads [STRACE OPTION...] COMMAND...: sets $offsets to the page offset of each buffer into
# which a plain call read 32 KiB or more. Every source here starts on a page.
plain_reads() {
    need_strace
    exits 0 strace -o log -e trace=read,pread64,recvfrom -e raw=all "$@"
    local line
    offsets=()
    while read -r line; do
        [[ $line =~ ^[a-z0-9]+\([0-9a-fx]+,\ (0x[0-9a-f]+),.*=\ (0x[0-9a-f]+)$ ]] || continue
        ((BASH_REMATCH[2] < 32768)) || offsets+=($((BASH_REMATCH[1] % 4096)))
    done <log
}

count_in_window() {
    local offset count=0
    for offset in "${offsets[@]}"; do
        ((offset < 1 || offset > 31)) || count=$((count + 1))
    done
    echo $count
}

# strace prints the addresses in a vector only for a call that failed, so we have it fail one.
the_largest_piece_is_clear() {
    strace -o log -e trace=readv,preadv -e inject=readv,preadv:error=EINVAL:when=1 \
        -E LD_PRELOAD="$IO_PRELOAD" "$@" >/dev/null 2>&1 || true
    matches "$(<log)" 'iov_len=([0-9]+)\}, [^}]*=([0-9]+)\}, \{iov_base=(0x[0-9a-f]+), iov_len=[0-9]{5}'
    local distance=$(((BASH_REMATCH[3] - BASH_REMATCH[1] - BASH_REMATCH[2]) % 4096))
    ((distance > 127)) || fail "the distance is $distance"
}

leaves_the_window() {
    plain_reads "$@"
    (($(count_in_window))) || fail "without the preload it reads to page + ${offsets[*]}"
    local bare=$out
    plain_reads -E LD_PRELOAD="$IO_PRELOAD" "$@"
    equal "$(count_in_window) $out" "0 $bare"
    [[ ${2-} == *recv* ]] || the_largest_piece_is_clear "$@"
}

both_preloads_move_it() {
    leaves_the_window "$@"
    plain_reads -E LD_PRELOAD="$MALLOC_PRELOAD" "$@"
    ((${#offsets[@]} && offsets[-1] >= 256 && offsets[-1] <= 3840)) ||
        fail "with the malloc preload it reads to page + ${offsets[*]}"
}

rust_reads() {
    need_working rustc
    rustc - -o rust-reader <<<'fn main() { std::fs::read("file").unwrap(); }'
    both_preloads_move_it ./rust-reader
}

# Where these read to without the preload depends on their version.
interpreter_reads() {
    need_working "$1"
    plain_reads -E LD_PRELOAD="$IO_PRELOAD" "$@"
    equal "$(count_in_window)" 0
}

# calls EXPECTED DRAIN_ARGUMENT...: the system calls from the opening of the source to the end, with
# their counts, but for drain's own.
calls() {
    need_strace
    exits 0 strace -o log -E LD_PRELOAD="$IO_PRELOAD" "$drain" "${@:2}"
    equal "$(sed -En '1,/^dup2/d; s/^(newfstatat|statx)/fstat/; s/^(\w+)\(9,.*/\1/p' log | grep -v fcntl |
        sort | uniq -c | xargs)" "$1"
    lacks "$(sed '1,/^dup2/d' log | grep -Ev '^(\w+\(9,|write|brk|getrandom|\w*fstat\w*\(1,|exit)')" '\('
}

# On FUSE or NFS each fstat could be a round trip. Like those, tmpfs lies on no disk.
asks_no_server() {
    need_strace
    local file
    file=$(mktemp -p /dev/shm)
    truncate -s 1M "$file"
    exec 8<"$file"
    rm "$file"
    exits 0 strace -o log -E LD_PRELOAD="$IO_PRELOAD" "$@" "$drain" read /dev/fd/8 16 65536 9
    equal "$(grep -c '^statx(9.*AT_STATX_DONT_SYNC' log) $(grep -c '^readv(9' log)" "8 9"
}

for call in read __read_chk pread pread64 __pread_chk __pread64_chk fread fread_unlocked \
    __fread_chk __fread_unlocked_chk; do
    check_preloaded "$call from a file leaves the window" leaves_the_window "$drain" $call file 16 524288 9
done
for source in read:pipe fread:pipe read:socket recv:socket __recv_chk:socket; do
    check_preloaded "${source/:/ from a } leaves the window" \
        leaves_the_window "$drain" "${source%:*}" "${source#*:}:32768" 16 32768 9
done
for how in malloc calloc realloc fread; do
    check_preloaded "a C program's 64 MiB leave the window: $how" both_preloads_move_it ./reader $how file
done
check_preloaded "Rust's fs::read leaves the window" rust_reads
check_preloaded "Node's readFileSync is clear of it" interpreter_reads node -e 'fs.readFileSync("file")'
check_preloaded "Python's read is clear of it" interpreter_reads python3 -c 'open("file", "rb").read()'

check_preloaded "a read just below the window costs no system call" calls "9 read" read file 0 65536 9
check_preloaded "nor one just above it" calls "9 read" read file 32 65536 9
check_preloaded "nor a small one" calls "9 read" read file 16 16383 9
check_preloaded "a read from a file adds fstat and lseek" calls "9 fstat 9 lseek 9 readv" read file 1 16384 9
check_preloaded "a pread adds fstat" calls "9 fstat 9 preadv" pread file 31 65536 9
check_preloaded "so does a read from a pipe" calls "9 fstat 9 readv" read pipe:20000 16 65536 9
check_preloaded "a recv adds nothing" calls "9 recvmsg" recv socket:20000 16 65536 9
check_preloaded "a device is read plainly, and soon left alone" calls "5 fstat 100 read" read /dev/zero 16 16384 100
check_preloaded "a file in /proc is read plainly" calls "1 fstat 1 read" read /proc/self/maps 16 65536 1
check_preloaded "a socket that gives little is soon left alone" \
    calls "5 fstat 95 read 5 readv" read socket:100 16 65536 100
check_preloaded "one that gives much is looked at again after a MiB" \
    calls "6 fstat 10 read" read /dev/zero 16 524288 10
check_preloaded "a file on no disk is looked at without asking its server" asks_no_server
check_preloaded "it is still steered where statx is refused" asks_no_server -e inject=statx:error=EPERM
