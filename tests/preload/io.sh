#!/usr/bin/env bash
# A program cannot tell that the io preload is there. reads.sh shows that it acts.
# For a longer search than CI's, set SEED and TRIALS.
# shellcheck source=tests/tap.sh
source "$SRCDIR/tests/tap.sh"
# shellcheck source=tests/preload/preloads.sh
source "$SRCDIR/tests/preload/preloads.sh"

programs=$BUILDDIR/tests/preload
ulimit -c 0
seq 100000 >numbers

matches_libc() {
    exits 0 env LD_PRELOAD="$1" "$programs/twins" "${SEED:-1}" "${TRIALS:-400}"
}

the_trials_reach_the_detour() {
    need_strace
    exits 0 strace -f -o log -e trace=readv,preadv,recvmsg -e signal=none \
        -E LD_PRELOAD="$IO_PRELOAD" "$programs/twins" 1 60
    local call
    for call in readv preadv recvmsg; do
        grep -Eq " $call\(.* = [0-9]{5}" log
    done
}

as_bare() {
    exits 0 "$programs/guards" "$1"
    local bare=$out
    exits 0 env LD_PRELOAD="$IO_PRELOAD:$MEMCPY_PRELOAD" "$programs/guards" "$1"
    equal "$out$err" "$bare"
}

# Some disks take a direct read to page + 16, but none takes our pieces.
reads_plainly_when_refused() {
    need_strace
    local call
    for call in read pread fread; do
        exits 0 strace -o log -e inject=readv,preadv:error=EINVAL -E LD_PRELOAD="$IO_PRELOAD" \
            "$programs/drain" "$call" numbers 16 65536 2
        equal "$out $(grep -c INJECTED log)" "131072 2"
    done
}

stops_an_overflow() {
    local call
    for call in __{read,pread,pread64,recv,fread,fread_unlocked}_chk; do
        exits 134 env LD_PRELOAD="$IO_PRELOAD" "$programs/drain" "$call" numbers 16 65536 1 65535
        matches "$err" "buffer overflow detected"
    done
}

# A library's resolver runs before a preload is relocated, and its constructor before a preload's.
serves_early_callers() {
    need gcc # with clang, the resolver runs before the functions that it calls are bound
    gcc -shared -fPIC -Wl,-z,now -xc -o libearly.so - <<<'#include <stdio.h>
        #include <sys/socket.h>
        #include <unistd.h>
        static char memory[1 << 16] __attribute__((aligned(4096)));
        static long total;
        static void take(void) {
            total += read(0, memory + 16, 32768) + pread(0, memory + 16, 32768, 0) +
                     recv(0, memory + 16, 32768, 0) + syscall(3, -1L); }
        __attribute__((constructor)) static void start(void) {
            take(); total += fread(memory + 16, 1, 32768, stdin); }
        static long get(void) { return total; }
        static void *resolve(void) { take(); return get; }
        static long resolved(void) __attribute__((ifunc("resolve")));
        long early(void) { return resolved(); }'
    $CC -xc - -o early -L. -learly -Wl,-rpath,"$PWD" <<<'#include <stdio.h>
        long early(void);
        int main(void) { printf("%ld\n", early()); }'
    equal "$(./early <numbers 2>&1)" 163836
    equal "$(LD_PRELOAD=$IO_PRELOAD ./early <numbers 2>&1)" 163836
}

# a_preload_behind_sees_every_call CALL [CODE [FLAG...]]: CALL returns 7 in that preload.
a_preload_behind_sees_every_call() {
    $CC -w -shared -fPIC "${@:3}" -xc -o behind.so - <<<"long $1(void) { return 7; } ${2-}"
    exits 0 env LD_PRELOAD="$IO_PRELOAD:$PWD/behind.so" "$programs/drain" "$1" numbers 16 65536 3
    equal "$out" 21
}

a_versioned_preload_sees_every_call() {
    echo 'GLIBC_2.2.5 { read; };' >versions
    a_preload_behind_sees_every_call read "" -Wl,--version-script=versions
}

check_preloaded "random reads match libc's, in threads and under signals" matches_libc "$IO_PRELOAD"
check_preloaded "so they do over the memcpy preload" matches_libc "$IO_PRELOAD:$MEMCPY_PRELOAD"
check_preloaded "those trials include steered reads of each kind" the_trials_reach_the_detour
check_preloaded "a full pipe and a larger buffer do not block" as_bare full_pipe
check_preloaded "MSG_WAITALL waits for all" as_bare wait_all
check_preloaded "a signal interrupts a read and leaves the buffer alone" as_bare interrupted
check_preloaded "a handler can jump out of a read" as_bare jumped_out_of
check_preloaded "a reader can be cancelled, and its stream is unlocked" as_bare cancelled
check_preloaded "a child can read while its parent's thread does" as_bare forked
check_preloaded "processes that share an offset get whole, disjoint pieces" as_bare shared_offset
check_preloaded "a read needs under 1.5 KiB of stack" as_bare small_stack
check_preloaded "an unmapped buffer gives EFAULT and loses no data" as_bare unmapped
check_preloaded "O_DIRECT takes and refuses the same buffers" as_bare direct
check_preloaded "a file that refuses our pieces is read plainly" reads_plainly_when_refused
check_preloaded "a read at a file's end wakes no watcher" as_bare watched
check_preloaded "syscall and prctl pass on every argument" as_bare raw_calls
check_preloaded "a seccomp filter from prctl sees no new call" as_bare filtered_by_prctl
check_preloaded "nor does one from syscall" as_bare filtered_by_syscall
check_preloaded "the _chk forms still stop an overflow" stops_an_overflow
check_preloaded "resolvers and constructors can read" serves_early_callers
for call in read pread pread64 recv fread; do
    check_preloaded "a preload behind ours sees every $call" a_preload_behind_sees_every_call $call
done
check_preloaded "so does one with the older kind of hash table" \
    a_preload_behind_sees_every_call read "" -Wl,--hash-style=sysv
check_preloaded "one that has glibc's symbol versions" a_versioned_preload_sees_every_call
check_preloaded "one whose readv differs from its read" \
    a_preload_behind_sees_every_call read "long readv(void) { return 1; }"
check_preloaded "and one whose pread calls its pread64" \
    a_preload_behind_sees_every_call pread64 "long pread(void) { return pread64(); }"
