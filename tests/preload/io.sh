#!/usr/bin/env bash
# A program cannot tell that the io preload is there. reads.sh shows that it acts.
# For a longer search than CI's, set SEED and TRIALS.
# shellcheck source=tests/preload/preloads.sh
source "$SRCDIR/tests/preload/preloads.sh"

programs=$BUILDDIR/tests/preload
ulimit -c 0
seq 100000 >numbers

matches_libc() {
    exits 0 env LD_PRELOAD="$IO_PRELOAD:$MEMCPY_PRELOAD" "$programs/twins" "${SEED:-1}" "${TRIALS:-400}"
}

# The offset is put back only after a read that ran into an unwritable page.
the_trials_reach_each_path() {
    need_strace
    exits 0 strace -o log -e trace=readv,preadv,lseek -e signal=none \
        -E LD_PRELOAD="$IO_PRELOAD" "$programs/twins" 1 150
    grep -Eq '^readv.* = [0-9]{5}' log
    grep -Eq '^preadv.* = [0-9]{5}' log
    grep -Eq '^lseek\([0-9]+, -1[2-5][0-9], SEEK_CUR' log
}

as_bare() {
    exits 0 "$programs/guards" "$1"
    exits 0 env LD_PRELOAD="$IO_PRELOAD:$MEMCPY_PRELOAD" "$programs/guards" "$1"
    equal "$out$err" ""
}

reads_plainly_when_refused() {
    need_strace
    local call
    for call in read pread fread; do
        exits 0 strace -o log -e inject=readv,preadv:error=EINVAL -E LD_PRELOAD="$IO_PRELOAD" \
            "$programs/drain" "$call" numbers 8 65536 2
        equal "$out $(grep -c INJECTED log)" "131072 2"
    done
}

stops_an_overflow() {
    local call
    for call in __{read,pread,pread64,fread,fread_unlocked}_chk; do
        exits 134 env LD_PRELOAD="$IO_PRELOAD" "$programs/drain" "$call" numbers 16 65536 1 65535
        matches "$err" "buffer overflow detected"
    done
}

# A library's resolver runs before a preload is relocated, and its constructor before a preload's.
serves_early_callers() {
    need gcc # with clang, the resolver runs before the functions that it calls are bound
    gcc -shared -fPIC -Wl,-z,now -xc -o libearly.so - <<<'#include <stdio.h>
        #include <unistd.h>
        static char memory[1 << 17] __attribute__((aligned(4096)));
        static long total;
        static void take(void) {
            total += read(0, memory + 8, 65536) + pread(0, memory + 8, 65536, 0) + syscall(3, -1L); }
        __attribute__((constructor)) static void start(void) {
            take(); total += fread(memory + 8, 1, 65536, stdin); }
        static long get(void) { return total; }
        static void *resolve(void) { take(); return get; }
        static long resolved(void) __attribute__((ifunc("resolve")));
        long early(void) { return resolved(); }'
    $CC -xc - -o early -L. -learly -Wl,-rpath,"$PWD" <<<'#include <stdio.h>
        long early(void);
        int main(void) { printf("%ld\n", early()); }'
    equal "$(./early <numbers 2>&1)" 327678
    equal "$(LD_PRELOAD=$IO_PRELOAD ./early <numbers 2>&1)" 327678
}

# a_preload_behind_sees_every_call CALL [CODE [FLAG...]]: CALL returns 7 in that preload.
a_preload_behind_sees_every_call() {
    $CC -w -shared -fPIC "${@:3}" -xc -o behind.so - <<<"long $1(void) { return 7; } ${2-}"
    exits 0 env LD_PRELOAD="$IO_PRELOAD:$PWD/behind.so" "$programs/drain" "$1" numbers 8 65536 3
    equal "$out" 21
}

a_versioned_preload_sees_every_call() {
    echo 'GLIBC_2.2.5 { read; };' >versions
    a_preload_behind_sees_every_call read "" -Wl,--version-script=versions
}

check_preloaded "random calls on every kind of descriptor match libc's" matches_libc
check_preloaded "those trials include steered reads of each kind" the_trials_reach_each_path
while read -r name behaviour; do
    check_preloaded "$behaviour" as_bare "$name"
done <<'END'
interrupted                 a signal interrupts a read and leaves the buffer alone
jumped_out_of               a handler can jump out of a read
jumped_out_of_file          and finds a file's bytes in their place
mask_is_kept                the signal mask is kept
cancelled                   a reader can be cancelled, and its stream is unlocked
cancelled_on_file           a steered read is a cancellation point
shared_offset               processes that share an offset get whole, disjoint pieces
small_stack                 a read needs under 2 KiB of stack
raw_calls                   syscall and prctl pass on every argument
filtered_by_prctl           a seccomp filter from prctl sees no new call
filtered_by_syscall         nor does one from syscall
filtered_by_assembly        nor one from assembly, after no_new_privs
filtered_unannounced        one wholly from assembly sees only a question
filtered_by_deep_binding    nor one from a library that binds to libc first
filtered_by_another_thread  nor one that arrives during a read
END
check_preloaded "a file that refuses our pieces is read plainly" reads_plainly_when_refused
check_preloaded "the _chk forms still stop an overflow" stops_an_overflow
check_preloaded "resolvers and constructors can read" serves_early_callers
for call in read pread pread64 fread __read_chk __fread_unlocked_chk; do
    check_preloaded "a preload behind ours sees every $call" a_preload_behind_sees_every_call $call
done
check_preloaded "so does one with the older kind of hash table" \
    a_preload_behind_sees_every_call read "" -Wl,--hash-style=sysv
check_preloaded "one that has glibc's symbol versions" a_versioned_preload_sees_every_call
check_preloaded "and one whose pread calls its pread64" \
    a_preload_behind_sees_every_call pread64 "long pread(void) { return pread64(); }"
