#!/usr/bin/env bash
# smartcopy status. reach.sh has it on each kind of program, and services.sh on real servers.
# shellcheck source=tests/tap.sh
source "$SRCDIR/tests/tap.sh"
# shellcheck source=tests/cli/live.sh
source "$SRCDIR/tests/cli/live.sh"

tells_on_from_off() {
    start "${run[@]}" ./idle wipe
    status_is 0 "$pid"
    holds "[.status, .expected, .complete, (.processes[] | .pid, .name, [.fixes[].status])] == [
        \"on\", [\"memcpy\", \"tunable\", \"io\"], true, $pid, \"idle\",
        [\"on\", \"on\", \"on\", \"off\", \"off\", \"off\"]]"
    exits 0 "$SMARTCOPY" status "$pid" "${fixes[@]}"
    matches "$out" "$pid +[0-9]+ +idle +on +on +on +off +off +off.*None is missing"
    fits_100_columns
    status_is 1 "$pid" --huge-heap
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
    start "${run[@]}" ./idle sandbox
    status_is 1 "$pid"
    all_have io off "stepped aside for a seccomp filter"
    "${cc[@]}" -w -shared -fPIC -fno-builtin -xc - -o libbehind.so <<<'void __mempcpy_chk(void) {}'
    start env LD_PRELOAD="$MEMCPY_PRELOAD:$PWD/libbehind.so" ./idle
    status_is 1 "$pid"
    all_have memcpy off "stepped aside for another library"
}

sees_a_preload_that_came_late() {
    build late "${cc[@]}" -DDLOPEN="\"$MEMCPY_PRELOAD\"" -ldl
    start ./late
    status_is 1 "$pid"
    all_have memcpy off "after libc"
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
    for _ in {1..5}; do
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

with_the_mappings_alone_it_tells_what_is_absent() {
    need_another_user
    copy_the_build shared
    start "${run[@]}" ./idle
    # This opens /proc/PID/maps to another user, but not /proc/PID/mem, which only its owner may read.
    local peeking=("${as_nobody[@]}" --inh-caps +sys_ptrace --ambient-caps +sys_ptrace)
    "${peeking[@]}" true || skip "CAP_SYS_PTRACE cannot be given here"
    exits 3 "${peeking[@]}" "$copy" status "${fixes[@]}" --json "$pid"
    holds '[.processes[].fixes[].status] == ["unknown", "unknown", "unknown", "unknown", "off", "unknown"]'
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
check_preloaded "so is one that was loaded after libc" sees_a_preload_that_came_late
check_preloaded "zombies are left out" leaves_out_zombies
check_preloaded "a thread stands for its process, even after the first has exited" follows_threads
check_preloaded "children that come and go raise no alarm" survives_children_that_come_and_go
check_preloaded "without permission all is unknown" without_permission_it_is_unknown
check_preloaded "with the mappings alone, it tells only what is not loaded" \
    with_the_mappings_alone_it_tells_what_is_absent
check_preloaded "descendants that /proc hides are unknown" hidden_descendants_are_unknown
check_preloaded "a process's name stays text" names_stay_text
check "a wrong call exits 2 and names the cause" wrong_calls
