#!/usr/bin/env bash
# `smartcopy profile` leaves signals and the exit status to the program, and never loses a report.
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

# receives_once TARGET...
receives_once() {
    local sent=0 target
    for target; do
        kill -TERM -- "$target"
        await has_received $((++sent))
        await is_idle
    done
    kill -USR1 "$pid"
    wait "$pid"
    equal "$(wc -l <received)" $sent
}

test_a_signal_arrives_once_whether_sent_to_the_group_or_to_the_command() {
    need setsid pgrep
    start_in_group
    equal "$(pgrep -g $pid smartcopy)" $pid
    receives_once -$pid $pid -$pid -$pid $pid
    start_in_group setsid
    receives_once -$pid
}

test_any_signal_ends_the_program_and_the_report_follows() {
    start_in_group
    kill -VTALRM $pid
    exits 154 wait $pid
    reports '[.exit_status, .signal]' '[null,26]'
}

test_a_write_that_fails_is_an_error_and_never_a_signal() {
    build_static
    local closed=(./workload into_a_closed_pipe "$SMARTCOPY" profile)
    exits 0 "${closed[@]}" --output report -- ./static
    exits 2 "${closed[@]}" --wrong
    exits 2 "${closed[@]}" --save kept -- ./workload copy 8 0 1
    equal "$(sed -n 3p kept)" 8:1
    exits 2 bash -c 'ulimit -f 8; exec "$@"' - "$SMARTCOPY" profile -- true
    matches "$err" 'File too large'
}

test_the_exit_status_is_passed_on() {
    profiles 139 -- sh -c './workload copy 4096 1 1; kill -SEGV $$'
    reports '[.exit_status, .signal, .copies.window_calls]' '[null,11,1]'
    exits 7 bash -c 'trap "" CHLD; exec "$@"' - "$SMARTCOPY" profile -- sh -c 'exit 7'
}

test_the_program_inherits_what_it_would_without_us() {
    local look=(sh -c 'ls /proc/self/fd; exec grep -E "^Sig(Blk|Ign)" /proc/self/status')
    exits 0 "${look[@]}"
    local alone=$out
    profiles 0 -- "${look[@]}"
    equal "$out" "$alone"
    "$SMARTCOPY" profile --json --output report.json -- ./workload copy 8 0 1 <&- >&- 2>&-
    reports .copies.bytes 8
    exits 0 "$SMARTCOPY" profile --json -- echo hello
    equal "$(jq -c .command <<<"$out") $err" '["echo","hello"] hello'
}

test_a_duration_reports_and_leaves_the_service_running() {
    mkfifo request
    for seconds in 0.3 4 60; do # until the service is up in time
        rm -f served
        profiles 0 --duration $seconds -- sh -c './workload own_mapping; ./workload copy 4096 1 1
            read -r _ <request; ./workload copy_forms && touch served'
        echo >request
        await test -f served
        jq -e '.copies.window_calls == 0 or .time.page_faults < 8192' report.json || break
    done
    reports '[.running, .exit_status, .copies.window_calls, .time.page_faults > 8192]' '[true,null,1,true]'
}

test_a_duration_follows_a_daemon_until_it_ends() {
    profiles 3 --duration 1h -- sh -c '(sleep 0.1; ./workload copy 4096 1 1) & exit 3'
    reports '[.running, .copies.window_calls]' '[false,1]'
    mkfifo stop
    profiles 0 -- sh -c 'read -r _ <stop &'
    echo >stop
    matches "$err" 'left processes running: use --duration'
}

test_the_histogram_is_saved_and_replayed() {
    profiles 0 --save sizes -- ./workload copy_forms
    equal "$(grep -v '^#' sizes)" $'smartcopy-histogram 1\n4096:8\n0:7,1:1\n16:8,64:8'
    profiles 0 --save sizes -- ./workload copy 100001 2 3
    profiles 2 --save sizes -- ./workload copy
    matches "$err" 'no copies were seen'
    exits 0 "$SMARTCOPY" bench --quick --rounds 1 --json --sizes sizes
    equal "$(jq '.tables[0].rows[0].size' <<<"$out")" 100001
}

# saves FOLDER COMMAND_PREFIX...: to its files "report" and "sizes", which have longer contents.
saves() {
    seq 10000 | tee "$1/report" >"$1/sizes"
    exits 0 "${@:2}" "$SMARTCOPY" profile --json --output "$1/report" --save "$1/sizes" \
        -- ./workload copy 8 0 1
    equal "$(jq .copies.bytes "$1/report") $(sed -n '3p;8p' "$1/sizes")" '8 8:1'
}

test_a_file_keeps_its_links_mode_and_owner() {
    mkdir linked owned
    touch hard target owned/{report,sizes}
    ln hard linked/report
    ln -s ../target linked/sizes
    saves linked
    [[ hard -ef linked/report && -L linked/sizes ]]
    chown 1:2 owned/* 2>/dev/null || skip "this user cannot give a file away"
    chmod 604 owned/*
    saves owned
    equal "$(stat -c %u:%g:%a owned/* | uniq)" 1:2:604
}

test_a_file_is_written_in_a_folder_that_is_not_writable() {
    mkdir locked
    touch locked/{report,sizes}
    chmod a-w locked
    trap 'chmod u+w locked' EXIT
    local as=(env)
    ((EUID)) || as=(setpriv --bounding-set -dac_override --inh-caps -dac_override)
    "${as[@]}" true || skip "root cannot give up its privilege here"
    saves locked "${as[@]}"
}

test_a_file_that_is_open_already_is_appended_to() {
    for name in /dev/stdout log; do
        echo before >log
        "$SMARTCOPY" profile --output $name -- echo during >>log
        matches "$(<log)" $'^before\nduring\nPage faults'
    done
}

test_a_result_that_can_no_longer_be_written_goes_to_stderr() {
    mkdir gone
    exits 2 "$SMARTCOPY" profile --output gone/report --save gone/sizes -- \
        sh -c './workload copy 777 0 1; rmdir gone'
    matches "$err" "cannot write 'gone/report'.*Page faults.*smartcopy-histogram 1.*777:1"
}

test_wrong_calls_are_refused_before_the_program_runs() {
    ln -s x link
    ln -s absent/file dangling
    while IFS='|' read -r words message; do
        # shellcheck disable=SC2086 # to split them
        exits 2 "$SMARTCOPY" profile $words
        matches "$err" "$message"
    done <<'END'
|needs a program
--output x -- ./absent|absent.*No such file
--duration soon -- touch ran|soon
--save no/such -- touch ran|cannot write 'no/such'
--output . -- touch ran|cannot write '.'
--output dangling -- touch ran|cannot write 'dangling'
--output link --save ./x -- touch ran|are the same file
END
    [[ ! -e ran && ! -e x && -L link ]]
}

check_each_test prepared
