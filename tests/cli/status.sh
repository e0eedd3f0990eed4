#!/usr/bin/env bash
# smartcopy status. services.sh has it on real servers.
# shellcheck source=tests/tap.sh
source "$SRCDIR/tests/tap.sh"
# shellcheck source=tests/cli/live.sh
source "$SRCDIR/tests/cli/live.sh"

cat >idle.c <<'END'
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
static void *idle(void *unused)
{
    puts("ready");
    fflush(stdout);
    sleep(600);
    return unused;
}
int main(int argc, char **argv)
{
    const char *how = argc > 1 ? argv[1] : "";
    pthread_t thread;
    siginfo_t info;
    if (!strcmp(how, "wipe"))
        for (char **item = environ; *item; item++)
            memset(*item, 0, strlen(*item));
    if (!strcmp(how, "name"))
        pthread_setname_np(pthread_self(), argv[2]);
#ifdef DLOPEN
    if (!dlopen(DLOPEN, RTLD_NOW | RTLD_GLOBAL))
        return 1;
#endif
    if (!strcmp(how, "zombie") && (!fork() || waitid(P_ALL, 0, &info, WEXITED | WNOWAIT)))
        return 0;
    if (!strcmp(how, "thread") && !pthread_create(&thread, NULL, idle, NULL))
        pthread_exit(NULL);
    idle(NULL);
}
END
# shellcheck disable=SC2206 # CC may hold flags
cc=($CC)
loader=/lib64/ld-linux-x86-64.so.2

# build NAME COMPILER [ARG...]
build() {
    "$2" -w idle.c "${@:3}" -pthread -o "$1"
}

# start COMMAND...: leaves its id in $pid, once it is ready.
start() {
    need_tracing
    [[ -x idle ]] || build idle "${cc[@]}"
    : >ready
    "$@" >ready &
    pid=$!
    end_with_test $pid
    await test -s ready
}

tells_on_from_off() {
    start "${run[@]}" ./idle wipe
    status_is 0 "$pid"
    holds "[.status, .expected, .complete, (.processes[] | .pid, .name, [.fixes[].status])] == [
        \"on\", [\"memcpy\", \"tunable\", \"io\"], true, $pid, \"idle\",
        [\"on\", \"off\", \"on\", \"on\", \"off\", \"off\"]]"
    exits 0 "$SMARTCOPY" status "$pid" "${fixes[@]}"
    matches "$out" "$pid +[0-9]+ +idle +on +off +on +on +off +off.*None is missing"
    fits_100_columns
    status_is 1 "$pid" --malloc
    start ./idle
    status_is 1 "$pid"
    all_have memcpy off "not loaded"
    holds '.processes[0].fixes.tunable.status != "on"'
    status_is 0 "$pid" --no-memcpy --no-tunable --no-io
}

# tunable_is SETTING STATUS [REASON]
tunable_is() {
    start env GLIBC_TUNABLES="$1" ./idle
    status_is 1 "$pid"
    all_have tunable "${@:2}"
}

reads_the_tunable_that_glibc_obeys() {
    local key=glibc.cpu.x86_rep_movsb_threshold
    tunable_is $key=0x40000000:$key=8192 off "8 KiB"
    tunable_is $key=2147483648 on
    tunable_is $key=0x100000:glibc.cpu.x86_non_temporal_threshold=0x100000 unneeded
}

reads_prefault_min() {
    start env SMARTCOPY_TUNABLES=prefault_min=3M "${run[@]}" --prefault ./idle wipe
    status_is 0 "$pid" --prefault
    all_have prefault on "from 3 MiB"
    all_have prefault_reads on "from 3 MiB"
    start env SMARTCOPY_TUNABLES=prefault_min=never "${run[@]}" --prefault ./idle
    status_is 1 "$pid" --prefault
    all_have prefault off
    all_have prefault_reads off
    start env SMARTCOPY_TUNABLES=cpu=Other-1-2:kernel=sse2 "${run[@]}" --prefault ./idle
    status_is 0 "$pid" --prefault
}

finds_a_descendant_that_lost_the_fixes() {
    # shellcheck disable=SC2016 # for the inner shell
    start "${run[@]}" sh -c 'sh -c "env -i ./idle & echo \$! >grandchild; wait" & wait'
    await test -s grandchild
    end_with_test "$(<grandchild)"
    status_is 1 "$pid"
    holds '[.processes[].fixes.memcpy.status] == ["on", "on", "off"]'
    holds ".processes | .[2].pid == $(<grandchild) and .[2].parent == .[1].pid"
}

sees_a_preload_that_was_replaced() {
    copy_the_build upgraded
    start "$copy" run "${fixes[@]}" ./idle
    rm -r upgraded
    status_is 0 "$pid"
    all_have io on "replaced or removed"
}

sees_a_preload_step_aside() {
    need_library libc_malloc_debug.so.0
    start "${run[@]}" --malloc ./idle
    status_is 0 "$pid" --malloc
    start env LD_PRELOAD=libc_malloc_debug.so.0 MALLOC_CHECK_=3 "${run[@]}" --malloc ./idle
    status_is 1 "$pid" --malloc
    all_have malloc off "stepped aside"
}

sees_a_preload_that_gets_no_calls() {
    cat >own.c <<'END'
void *mempcpy();
void *memmove(void *to, void *from, long n) { return mempcpy(to, from, n) - n; }
END
    build own "${cc[@]}" -fno-builtin own.c
    start "${run[@]}" ./own
    status_is 1 "$pid"
    all_have memcpy off "memmove of its own"

    build late "${cc[@]}" -DDLOPEN="\"$MEMCPY_PRELOAD\"" -ldl
    start ./late
    status_is 1 "$pid"
    all_have memcpy off "after libc"

    "${cc[@]}" -w -shared -fPIC -fno-builtin -Dmemmove=memcpy own.c -o libfirst.so
    start env LD_PRELOAD="$PWD/libfirst.so:$MEMCPY_PRELOAD" ./idle
    status_is 3 "$pid" --no-tunable --no-io
    all_have memcpy unknown "libfirst.so comes first"
}

static_program() {
    build static "${cc[@]}" -s "$1"
    start "${run[@]}" ./static wipe
    status_is 1 "$pid"
    all_have memcpy off
    all_have tunable on
}

dropin() {
    need pkg-config
    # shellcheck disable=SC2046 # a list of flags
    build linked "${cc[@]}" -s "$@" -L"$LIBS" $(pkg-config --libs "$BUILDDIR/smartcopy-dropin.pc")
    exits 0 "${run[@]}" --prefault --json ./linked
    holds '.dropin and .fixes.memcpy.status == "linked" and .fixes.prefault.status == "reaches"'
    start env SMARTCOPY_TUNABLES=prefault_min=1M ./linked
    status_is 0 "$pid" --no-tunable --no-io
    all_have memcpy on drop-in
    all_have prefault on "1 MiB"
}

started_by_the_loader() {
    start "${run[@]}" $loader ./idle
    status_is 0 "$pid"
}

# old_glibc VERSION BARE FIXED: what is said of the tunable.
old_glibc() {
    local root=$SRCDIR/build/glibc/$1/x86_64-conda-linux-gnu/sysroot
    [[ -d $root ]] || skip "there is no glibc $1 in build/glibc"
    build old "${cc[@]}" -static-libgcc --sysroot="$root" -B"$root/usr/lib64" \
        -Wl,--dynamic-linker="$root$loader" -Wl,-rpath,"$root/lib64"
    start ./old
    status_is 1 "$pid"
    all_have tunable "$2"
    start "${run[@]}" ./old wipe
    status_is 0 "$pid"
    all_have tunable "$3"
}

musl_child() {
    need musl-gcc
    build musl musl-gcc
    start "${run[@]}" env ./musl
    status_is 1 "$pid"
    all_have tunable off "no such tunable"
}

leaves_out_zombies() {
    start "${run[@]}" ./idle zombie
    status_is 0 "$pid"
    holds '.processes | length == 1'
    need pgrep
    refused "has exited" status "$(pgrep -P "$pid")"
}

follows_threads() {
    start "${run[@]}" ./idle thread
    await grep -q '^State:.Z' "/proc/$pid/status"
    local thread
    for thread in "/proc/$pid/task/"*; do
        status_is 0 "${thread##*/}"
        holds "[.processes[].pid] == [$pid]"
    done
}

survives_children_that_come_and_go() {
    start "${run[@]}" sh -c 'echo ready; while sleep 0.001; do :; done'
    for _ in {1..10}; do
        status_is 0 "$pid"
    done
}

without_permission_it_is_unknown() {
    need_another_user
    copy_the_build shared
    start "${run[@]}" ./idle
    exits 3 "${as_nobody[@]}" "$copy" status "${fixes[@]}" --json "$pid"
    holds '[.status, .processes[].fixes[].status] | unique == ["unknown"]'
}

with_the_mappings_alone_it_tells_what_is_loaded() {
    need_another_user
    copy_the_build shared
    start "${run[@]}" ./idle
    # This opens /proc/PID/maps to another user, but not /proc/PID/mem, which only its owner may read.
    local peeking=("${as_nobody[@]}" --inh-caps +sys_ptrace --ambient-caps +sys_ptrace)
    "${peeking[@]}" true || skip "CAP_SYS_PTRACE cannot be given here"
    exits 3 "${peeking[@]}" "$copy" status "${fixes[@]}" --json "$pid"
    holds '[.processes[].fixes[].status] == ["on", "off", "unknown", "unknown", "unknown", "off"]'
}

hidden_descendants_are_unknown() {
    need_another_user
    unshare -pfm mount -t proc -o hidepid=2 proc /proc || skip "/proc cannot be mounted here"
    copy_the_build shared
    # shellcheck disable=SC2016 # for the inner shells
    exits 3 unshare -pfm sh -c 'mount -t proc -o hidepid=2 proc /proc && "$@"; exit' - \
        "${as_nobody[@]}" "$copy" run sh -c '"$0" status --no-tunable --json $$; exit' "$copy"
    holds '.status == "unknown" and (.complete | not)'
}

names_stay_text() {
    start "${run[@]}" ./idle name $'a) Z 1 "\e[2J\n\xff'
    status_is 0 "$pid"
    holds '.processes[0].name == "a) Z 1 \"\u001b[2J\n\ufffd"'
    exits 0 "$SMARTCOPY" status "${fixes[@]}" "$pid"
    matches "$out" 'a\) Z 1 "\\x1b\[2J\\x0a\\xff'
}

wrong_calls() {
    refused "no process named" status --json
    refused "'nginx' is not a whole number" status nginx
    refused "not between 1 and" status 0
    refused "there is no process 2147483647" status 2147483647
    refused "unexpected argument '2'" status 1 2
    refused "unexpected argument '2'" status -- 1 2
}

check_preloaded "it tells on from off, with the environment overwritten" tells_on_from_off
check_preloaded "it reads the tunable that glibc obeys" reads_the_tunable_that_glibc_obeys
check_preloaded "it reads the prefault_min in force" reads_prefault_min
check_preloaded "a descendant that lost the fixes is found" finds_a_descendant_that_lost_the_fixes
check_preloaded "a preload that was replaced on disk is still on" sees_a_preload_that_was_replaced
check_preloaded "one that stepped aside is off" sees_a_preload_step_aside
check_preloaded "one that gets no calls is not on" sees_a_preload_that_gets_no_calls
check_preloaded "a stripped static program has the tunable alone" static_program -static
check_preloaded "so has a static-pie one" static_program -static-pie
check_preloaded "the drop-in is recognised in a stripped program" dropin
check_preloaded "and in a static one" dropin -static
check_preloaded "and beside a sanitizer that leaves copies alone" dropin -fsanitize=leak
check_preloaded "a program may be started by its loader" started_by_the_loader
check_preloaded "glibc 2.17 needs no tunable" old_glibc 2.17 unneeded unneeded
check_preloaded "the older table of glibc 2.28 is read" old_glibc 2.28 off on
check_preloaded "a child built for musl has no tunable" musl_child
check_preloaded "zombies are left out" leaves_out_zombies
check_preloaded "a thread stands for its process, even after the first has exited" follows_threads
check_preloaded "children that come and go raise no alarm" survives_children_that_come_and_go
check_preloaded "without permission all is unknown" without_permission_it_is_unknown
check_preloaded "with the mappings alone, it tells only what is loaded" \
    with_the_mappings_alone_it_tells_what_is_loaded
check_preloaded "descendants that /proc hides are unknown" hidden_descendants_are_unknown
check_preloaded "a process's name stays text" names_stay_text
check "a wrong call exits 2 and names the cause" wrong_calls
