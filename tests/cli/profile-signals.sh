#!/usr/bin/env bash
# `smartcopy profile` passes signals on, and can follow a service.
# shellcheck source=tests/cli/profiled/common.bash
source "$SRCDIR/tests/cli/profiled/common.bash"

# Starts a profile of await_signals in a process group of its own, and leaves its number in $pid.
start_in_group() {
    rm -f ready
    set -m
    "$SMARTCOPY" profile --json --output report.json -- "$@" ./workload await_signals >received &
    pid=$!
    set +m
    await test -f ready
}

has_received() {
    (($(wc -l <received) >= $1))
}

# Whether the command has dealt with every signal: Linux unblocks SIGTERM while it waits for one.
is_idle() {
    local status
    status=$(<"/proc/$pid/status")
    [[ $status =~ ShdPnd:.0{16}.SigBlk:.([0-9a-f]+) ]] && ((!(0x${BASH_REMATCH[1]} >> 14 & 1)))
}

finishes_with() {
    await is_idle
    kill -USR1 "$pid"
    wait "$pid"
    equal "$(wc -l <received)" "$1"
}

a_signal_ends_the_program_and_the_report_follows() {
    "$SMARTCOPY" profile --json --output report.json -- sh -c 'touch ready; exec sleep 120' &
    await test -f ready
    kill -TERM $!
    exits 143 wait $!
    reports .signal 15
}

a_signal_arrives_once_whether_sent_to_the_group_or_to_the_command() {
    start_in_group
    local sent=0
    for target in -$pid $pid -$pid -$pid $pid; do
        kill -TERM -- "$target"
        await has_received $((++sent))
        await is_idle
    done
    finishes_with $sent
}

a_signal_to_the_group_reaches_a_program_that_has_left_it() {
    need setsid
    start_in_group setsid
    kill -TERM -- -$pid
    await has_received 1
    finishes_with 1
}

# Whether no other process of the group has the command's executable, by which pidof may go.
runs_alone() {
    local other
    for other in $(pgrep -g "$pid"); do
        [[ $other == "$pid" || ! /proc/$other/exe -ef /proc/$pid/exe ]] || return
    done
}

only_the_command_goes_by_its_name() {
    need pgrep
    start_in_group
    await runs_alone
    equal "$(pgrep -g $pid smartcopy) $(pgrep -g $pid -f 'smartcopy profile')" "$pid $pid"
    finishes_with 0
}

nothing_stays_when_the_command_is_killed() {
    # shellcheck disable=SC2016 # for the inner shell
    start_in_group sh -c 'stat -L -c %h "$SMARTCOPY_PROFILE" >links; echo $$ >program
        echo "$SMARTCOPY_PROFILE" >tally; exec "$@"' -
    kill -KILL $pid
    exits 137 wait $pid
    kill -USR1 "$(<program)"
    equal "$(<links)" 0
    [[ ! -e $(<tally) ]]
}

the_exit_status_is_passed_on() {
    profiles 7 -- sh -c 'exit 7'
    reports '[.exit_status, .signal, .running]' '[7,null,false]'
    profiles 139 -- sh -c './workload copy 4096 1 1; kill -SEGV $$'
    reports '[.exit_status, .signal, .copies.window_calls]' '[null,11,1]'
    exits 7 bash -c 'trap "" CHLD; exec "$@"' - "$SMARTCOPY" profile -- sh -c 'exit 7'
}

the_program_inherits_what_it_would_without_us() {
    local look=(sh -c 'ls /proc/self/fd; exec grep -E "^Sig(Blk|Ign)" /proc/self/status')
    exits 0 "${look[@]}"
    local alone=$out
    profiles 0 -- "${look[@]}"
    equal "$out" "$alone"
    LD_PRELOAD=libm.so.6 profiles 0 -- printenv LD_PRELOAD
    matches "$out" 'libsmartcopy-profile.so[: ]libm.so.6$'
}

a_duration_reports_and_leaves_the_service_running() {
    mkfifo request
    for seconds in 0.5 4 60; do # until the service is up in time
        rm -f served
        profiles 0 --duration $seconds -- sh -c './workload copy 4096 1 1
            read -r _ <request; ./workload copy_forms && touch served'
        echo >request
        await test -f served
        [[ $(jq .copies.window_calls report.json) == 0 ]] || break
    done
    reports '[.running, .exit_status, .copies.window_calls, .warning]' '[true,null,1,null]'
}

a_duration_follows_a_daemon_until_it_ends() {
    profiles 3 --duration 1h -- sh -c '(sleep 0.2; ./workload copy 4096 1 1) & exit 3'
    reports '[.running, .copies.window_calls]' '[false,1]'
    mkfifo stop
    profiles 0 -- sh -c 'timeout 120 cat stop &'
    echo >stop
    matches "$err" 'left processes running: use --duration'
}

it a_signal_ends_the_program_and_the_report_follows
it a_signal_arrives_once_whether_sent_to_the_group_or_to_the_command
it a_signal_to_the_group_reaches_a_program_that_has_left_it
it only_the_command_goes_by_its_name
it nothing_stays_when_the_command_is_killed
it the_exit_status_is_passed_on
it the_program_inherits_what_it_would_without_us
it a_duration_reports_and_leaves_the_service_running
it a_duration_follows_a_daemon_until_it_ends
