#!/usr/bin/env bash
# --output and --save never lose a report.
# shellcheck source=tests/cli/profiled/common.bash
source "$SRCDIR/tests/cli/profiled/common.bash"

# saves COMMAND_PREFIX...: to the files "report" and "sizes" in $folder, which have longer contents.
saves() {
    exits 0 "$@" "$SMARTCOPY" profile --json --output "$folder/report" --save "$folder/sizes" \
        -- ./workload copy 8 0 1
    equal "$(jq .copies.bytes "$folder/report") $(sed -n '3p;8p' "$folder/sizes")" '8 8:1'
}

old_files_in() {
    mkdir "$1"
    folder=$1
    seq 10000 | tee "$1/report" >"$1/sizes"
}

stdout_holds_the_report_and_nothing_that_would_spoil_it() {
    exits 0 "$SMARTCOPY" profile --json -- echo hello
    equal "$(jq -c .command <<<"$out") $err" '["echo","hello"] hello'
    exits 0 "$SMARTCOPY" profile -- echo hello
    matches "$out" $'^hello\nProfile of echo'
    equal "$("$SMARTCOPY" profile --output report -- cat <<<input)" input
}

the_histogram_is_saved_and_replayed() {
    profiles 0 --save sizes -- ./workload copy_forms
    equal "$(grep -v '^#' sizes)" $'smartcopy-histogram 1\n4096:8\n0:7,1:1\n16:8,64:8'
    profiles 0 --save sizes -- ./workload copy 100001 2 3
    equal "$(sed -n 3p sizes)" 100001:3
    exits 0 "$SMARTCOPY" bench --quick --rounds 1 --json --sizes sizes
    equal "$(jq '.tables[0].rows[0].size' <<<"$out")" 100001
    profiles 2 --save sizes -- ./workload copy 0 0 0
    matches "$err" 'no copies were seen'
    equal "$(sed -n 3p sizes)" 100001:3
}

a_file_is_written_in_a_folder_that_is_not_writable() {
    old_files_in locked
    chmod a-w locked
    trap 'chmod u+w locked' EXIT
    local as=()
    ((EUID)) || as=(setpriv --bounding-set -dac_override --inh-caps -dac_override)
    "${as[@]}" true || skip "root cannot give up its privilege here"
    saves "${as[@]}"
}

a_bind_mount_is_written() {
    old_files_in mounted
    touch point
    unshare -rm mount --bind mounted/report point 2>/dev/null || skip "no mount namespace here"
    exits 0 unshare -rm sh -c 'mount --bind mounted/report point && exec "$@"' - \
        "$SMARTCOPY" profile --json --output point -- ./workload copy 8 0 1
    equal "$(jq .copies.bytes mounted/report)" 8
}

a_file_keeps_its_links_and_mode() {
    old_files_in linked
    ln linked/report hard
    mv linked/sizes target
    ln -s ../target linked/sizes
    chmod 640 hard
    saves
    [[ hard -ef linked/report && -L linked/sizes ]]
    equal "$(stat -c %a hard)" 640
}

a_file_keeps_its_owner() {
    old_files_in owned
    chown 1:2 owned/* 2>/dev/null || skip "this user cannot give a file away"
    chmod 604 owned/*
    saves
    equal "$(stat -c %u:%g:%a owned/* | uniq)" 1:2:604
}

a_file_that_is_open_already_is_appended_to() {
    for name in /dev/stdout /dev/stderr /dev/fd/3 log; do
        echo before >log
        # shellcheck disable=SC2094 # on purpose
        "$SMARTCOPY" profile --output $name -- echo during >>log 2>&1 3>&1
        matches "$(<log)" $'^before\nduring\nProfile of echo'
    done
}

one_file_under_two_names_is_refused() {
    ln -s x link
    ln -s . here
    for _ in absent present; do
        for other in x ./x link here/x; do
            exits 2 "$SMARTCOPY" profile --output $other --save x -- touch ran
            matches "$err" 'are the same file'
        done
        [[ ! -s x && -L link && ! -e ran ]]
        touch x
    done
}

what_cannot_be_written_is_refused_before_the_program_runs() {
    ln -s absent/file dangling
    for path in absent/file . new/ dangling /proc/new "$(printf %0300d 0)" ''; do
        exits 2 "$SMARTCOPY" profile --output "$path" -- touch ran
        matches "$err" "cannot write '$path'"
    done
    exits 2 "$SMARTCOPY" profile --output fine -- ./absent
    [[ ! -e ran && ! -e fine ]]
}

a_result_that_can_no_longer_be_written_goes_to_stderr() {
    mkdir gone
    exits 2 "$SMARTCOPY" profile --output gone/report --save gone/sizes -- \
        sh -c './workload copy 777 0 1; rmdir gone'
    matches "$err" "cannot write 'gone/report'.*Profile of sh.*smartcopy-histogram 1.*777:1"
}

a_closed_stream_spoils_no_count() {
    "$SMARTCOPY" profile --json --output report.json -- ./workload copy 8 0 1 <&- >&- 2>&-
    reports .copies.bytes 8
}

a_lost_report_is_an_error_and_spares_the_histogram() {
    exits 2 bash -c '"$@" >/dev/full' - "$SMARTCOPY" profile --save kept -- ./workload copy 8 0 1
    matches "$err" 'No space left'
    equal "$(sed -n 3p kept)" 8:1
}

it stdout_holds_the_report_and_nothing_that_would_spoil_it
it the_histogram_is_saved_and_replayed
it a_file_is_written_in_a_folder_that_is_not_writable
it a_bind_mount_is_written
it a_file_keeps_its_links_and_mode
it a_file_keeps_its_owner
it a_file_that_is_open_already_is_appended_to
it one_file_under_two_names_is_refused
it what_cannot_be_written_is_refused_before_the_program_runs
it a_result_that_can_no_longer_be_written_goes_to_stderr
it a_closed_stream_spoils_no_count
it a_lost_report_is_an_error_and_spares_the_histogram
