#!/usr/bin/env bash
# smartcopy status. reach.sh has it on each kind of program, and services.sh on real servers.
# shellcheck source=tests/cli/live.sh
source "$SRCDIR/tests/cli/live.sh"

test_tells_on_from_off_with_the_environment_overwritten() {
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

test_reads_the_tunable_that_glibc_obeys() {
    local key=glibc.cpu.x86_rep_movsb_threshold
    tunable_is $key=0x40000000:$key=8192 off "8 KiB"
    tunable_is $key=2147483648 on
    tunable_is $key=0x100000:glibc.cpu.x86_non_temporal_threshold=0x100000 unneeded
}

test_reads_prefault_min() {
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

test_finds_a_descendant_that_lost_the_fixes() {
    # shellcheck disable=SC2016 # for the inner shell
    start "${run[@]}" sh -c 'sh -c "env -i ./idle & echo \$! >grandchild; wait" & wait'
    await test -s grandchild
    end_with_test "$(<grandchild)"
    status_is 1 "$pid"
    holds '[.processes[].fixes.memcpy.status] == ["on", "on", "off"]'
    holds ".processes | .[2].pid == $(<grandchild) and .[2].parent == .[1].pid"
}

test_a_preload_that_was_replaced_on_disk_is_still_on() {
    copy_the_build upgraded
    start "$copy" run "${fixes[@]}" ./idle
    rm -r upgraded
    status_is 0 "$pid"
    all_have io on "replaced or removed"
}

test_a_preload_that_stepped_aside_is_off() {
    start "${run[@]}" ./idle sandbox
    status_is 1 "$pid"
    all_have io off "stepped aside for a seccomp filter"
    "${cc[@]}" -w -shared -fPIC -fno-builtin -xc - -o libbehind.so <<<'void __mempcpy_chk(void) {}'
    start env LD_PRELOAD="$MEMCPY_PRELOAD:$PWD/libbehind.so" ./idle
    status_is 1 "$pid"
    all_have memcpy off "stepped aside for another library"
}

test_a_preload_that_was_loaded_after_libc_is_off() {
    build late "${cc[@]}" -DDLOPEN="\"$MEMCPY_PRELOAD\"" -ldl
    start ./late
    status_is 1 "$pid"
    all_have memcpy off "after libc"
}

test_leaves_out_zombies() {
    start "${run[@]}" ./idle zombie
    status_is 0 "$pid"
    holds '.processes | length == 1'
    need pgrep
    refused "has exited" status "$(pgrep -P "$pid")"
}

test_a_thread_stands_for_its_process_even_after_the_first_has_exited() {
    start "${run[@]}" ./idle thread
    await grep -q '^State:.Z' "/proc/$pid/status"
    local thread
    for thread in "/proc/$pid/task/"*; do
        status_is 0 "${thread##*/}"
        holds "[.processes[].pid] == [$pid]"
    done
}

test_children_that_come_and_go_raise_no_alarm() {
    start "${run[@]}" sh -c 'echo ready; while sleep 0.001; do :; done'
    for _ in {1..5}; do
        status_is 0 "$pid"
    done
}

test_without_permission_it_is_unknown() {
    need_another_user
    copy_the_build shared
    start "${run[@]}" ./idle
    exits 3 "${as_nobody[@]}" "$copy" status "${fixes[@]}" --json "$pid"
    holds '[.status, .processes[].fixes[].status] | unique == ["unknown"]'
}

test_with_the_mappings_alone_it_tells_what_is_absent() {
    need_another_user
    copy_the_build shared
    start "${run[@]}" ./idle
    # This opens /proc/PID/maps to another user, but not /proc/PID/mem, which only its owner may read.
    local peeking=("${as_nobody[@]}" --inh-caps +sys_ptrace --ambient-caps +sys_ptrace)
    "${peeking[@]}" true || skip "CAP_SYS_PTRACE cannot be given here"
    exits 3 "${peeking[@]}" "$copy" status "${fixes[@]}" --json "$pid"
    holds '[.processes[].fixes[].status] == ["unknown", "unknown", "unknown", "unknown", "off", "unknown"]'
}

test_hidden_descendants_are_unknown() {
    need_another_user
    unshare -pfm mount -t proc -o hidepid=2 proc /proc || skip "/proc cannot be mounted here"
    copy_the_build shared
    # shellcheck disable=SC2016 # for the inner shells
    exits 3 unshare -pfm sh -c 'mount -t proc -o hidepid=2 proc /proc && "$@"; exit' - \
        "${as_nobody[@]}" "$copy" run sh -c '"$0" status --no-tunable --json $$; exit' "$copy"
    holds '.status == "unknown" and (.complete | not)'
}

test_names_stay_text() {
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

check_each_test with_preloads
check "a wrong call exits 2 and names the cause" wrong_calls
