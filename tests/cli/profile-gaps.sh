#!/usr/bin/env bash
# What `smartcopy profile` did not see, it calls unknown.
# shellcheck source=tests/cli/profiled/common.bash
source "$SRCDIR/tests/cli/profiled/common.bash"

ways=(execve execv execvp execvpe execl execle execlp fexecve execveat posix_spawn posix_spawnp
    system popen)

build_launcher() {
    [[ -f launcher ]] || build "$CC" launcher "$sources/launcher.c"
}

# misses '["NAME",...]' COMMAND...
misses() {
    profiles 0 -- "${@:2}"
    reports '[.verdict, .unseen_programs]' "[\"unknown\",$1]"
}

# misses_nothing STATUS COMMAND...
misses_nothing() {
    profiles "$1" -- "${@:2}"
    reports '[.warning, .unseen_programs]' '[null,[]]'
}

a_child_is_followed_however_it_is_started() {
    build_launcher
    for way in "${ways[@]}"; do
        PATH=$PWD:$PATH misses_nothing 0 ./launcher "$way" ./workload copy_forms
        reports .copies.window_calls 7
    done
}

a_child_without_the_environment_is_named() {
    build_launcher
    for way in "${ways[@]}"; do
        name=workload
        [[ $way != @(system|popen) ]] || name='./workload copy_forms'
        DROP_ENVIRONMENT=1 misses "[\"$name\"]" ./launcher "$way" ./workload copy_forms
    done
    misses '["workload"]' env -u SMARTCOPY_PROFILE ./workload copy_forms
    exits 0 "$SMARTCOPY" profile -- env -i ./workload copy 4096 1 256
    matches "$out" "Unknown: the profiler never reached the child 'workload'"
}

a_static_child_is_named() {
    build_launcher
    build_static
    for way in "${ways[@]}"; do
        misses '["static"]' ./launcher "$way" ./static argument
    done
}

a_child_of_another_user_is_named() {
    need runuser
    runuser -u nobody -- true 2>/dev/null || skip "this user cannot become another"
    misses '["true"]' runuser -u nobody -- true
}

a_child_that_is_seen_does_not_stand_for_one_that_is_not() {
    misses '["workload"]' sh -c './workload copy_forms; env -i ./workload copy_forms
        ./workload copy_forms'
    build "$CC" wrapper -static "$sources/launcher.c" 2>/dev/null || skip "no static libc"
    misses '["wrapper"]' env ./wrapper execv ./workload copy_forms
}

a_start_that_fails_is_no_gap() {
    build_launcher
    for way in "${ways[@]}"; do
        misses_nothing 1 ./launcher "$way" ./absent argument
    done
}

scripts_and_the_loader_are_no_gap() {
    printf '#!/bin/sh\nexit 0\n' >script
    echo 'exit 0' >bare-script
    chmod +x script bare-script
    misses_nothing 0 sh -c './script; env ./bare-script; env true'
    misses_nothing 0 env /lib64/ld-linux-x86-64.so.2 ./workload copy_forms
    reports '.programs[0].path' '"./workload"'
    cp /lib64/ld-linux-x86-64.so.2 ld-2.31.so
    ln -s ld-2.31.so ld-linux-x86-64.so.2
    misses_nothing 0 env ./ld-linux-x86-64.so.2 ./workload copy_forms
}

any_number_of_children_leaves_room_to_name_one() {
    # shellcheck disable=SC2016 # for the inner shell
    misses '["workload"]' bash -c 'shopt -s execfail
        for i in {1..1100}; do exec "./absent$i"; done 2>/dev/null; env -i ./workload copy_forms'
}

a_static_program_gets_a_warning() {
    build_static
    profiles 0 -- ./static
    matches "$err" 'warning: .*static is statically linked'
    reports .verdict '"unknown"'
}

a_musl_program_runs_and_gets_a_warning() {
    need musl-gcc
    echo 'int puts(const char *); int main(void) { return puts("musl") < 0; }' >musl.c
    build musl-gcc musl musl.c
    profiles 0 -- ./musl
    equal "$out" musl
    matches "$err" 'warning: .*built for musl'
    reports .verdict '"unknown"'
    profiles 0 -- sh -c './musl; ./musl'
    equal "$out" $'musl\nmusl'
    equal "$err" "smartcopy: warning: the profiler never reached the child 'musl'"
}

a_setgid_program_gets_a_warning() {
    cp workload setgid
    chgrp 1 setgid 2>/dev/null || skip "this user cannot give a file to another group"
    chmod g+s setgid
    profiles 0 -- ./setgid copy 4096 1 256
    [[ $(jq .copies.calls report.json) == 0 ]] || skip "setgid has no effect here"
    matches "$err" 'warning: .*is setgid'
    reports .verdict '"unknown"'
}

a_program_with_its_own_memcpy_gets_a_warning() {
    echo 'void *memcpy(void *d, const void *s, unsigned long n) { return d; }' >own.c
    build "$CC" own "$sources/workload.c" own.c -ldl
    profiles 0 -- ./own copy 4096 1 256
    matches "$err" 'warning: .*memcpy of its own'
    reports .verdict '"unknown"'
    profiles 0 -- sh -c './own copy 4096 1 256'
    reports .verdict '"unknown"'
    matches "$err" 'own has a memcpy of its own'
}

copies_that_an_earlier_preload_takes_are_a_gap() {
    profiles 0 -- "$SMARTCOPY" run --memcpy -- ./workload copy 4096 1 256
    reports '[.verdict, .copies.verdict, .writes.verdict]' '["unknown","unknown","clear"]'
    matches "$err" 'the copies that .*libsmartcopy-memcpy.so makes are not counted'
    misses_nothing 0 "$SMARTCOPY" run --no-memcpy -- ./workload copy 4096 1 256
    LD_PRELOAD=$LIBS/libsmartcopy-memcpy.so misses_nothing 0 ./workload copy 4096 1 256
    reports .verdict '"affected"'
}

copies_that_the_drop_in_takes_are_a_gap() {
    need pkg-config
    local dropin
    read -ra dropin <<<"-L$LIBS $(pkg-config --libs "$BUILDDIR/smartcopy-dropin.pc")"
    build "$CC" linked "$sources/workload.c" -ldl "${dropin[@]}"
    profiles 0 -- ./linked copy 4096 1 256
    reports .verdict '"unknown"'
    matches "$err" "linked links smartcopy's drop-in"
    build "$CC" liblinked.so -shared -fPIC "$sources/workload.c" -ldl "${dropin[@]}"
    build "$CC" host "$PWD/liblinked.so"
    profiles 0 -- ./host copy 4096 1 256
    reports .verdict '"unknown"'
    matches "$err" 'the copies that .*liblinked.so makes are not counted'
}

reads_that_pass_it_by_are_a_gap_beside_many_that_do_not() {
    profiles 0 -- sh -c './workload read_lines; ./workload fresh_forms; ./workload sockets 40'
    matches "$err" 'the profiler missed 2\.[0-9]+ MiB'
    reports .verdict '"unknown"'
}

what_goes_through_sockets_and_pipes_is_a_gap() {
    counts reads '[6,24576,0,0]' sockets 1
    reports '[.writes.calls, .writes.unjudged_bytes, .reads.unjudged_bytes]' '[6,24576,24576]'
    profiles 0 -- sh -c './workload sockets 50; ./workload copy 4096 1 1'
    reports '[.verdict, .copies.verdict, .reads.verdict]' '["unknown","negligible","unknown"]'
    matches "$err" '1.17 MiB of reads went through sockets'
    profiles 0 -- sh -c 'dd if=data bs=64k | dd of=/dev/null bs=64k'
    reports .verdict '"unknown"'
    profiles 0 -- dd if=/dev/zero of=/dev/null bs=1M count=4
    reports '[.writes.bytes, .writes.verdict, .reads.verdict]' '[4194304,"clear","clear"]'
}

much_of_one_kind_does_not_hide_another() {
    profiles 0 -- sh -c './workload sockets 5000; ./workload copy 4096 1 256'
    reports '[.verdict, .copies.verdict]' '["affected","affected"]'
    exits 0 "$SMARTCOPY" profile -- sh -c './workload sockets 5000; ./workload copy 1048576 0 200
        ./workload read_stream 0 1100000'
    matches "$out" 'Affected: .*For the reads: .*There may be more: .* through sockets'
}

it a_child_is_followed_however_it_is_started
it a_child_without_the_environment_is_named
it a_static_child_is_named
it a_child_of_another_user_is_named
it a_child_that_is_seen_does_not_stand_for_one_that_is_not
it a_start_that_fails_is_no_gap
it scripts_and_the_loader_are_no_gap
it any_number_of_children_leaves_room_to_name_one
it a_static_program_gets_a_warning
it a_musl_program_runs_and_gets_a_warning
it a_setgid_program_gets_a_warning
it a_program_with_its_own_memcpy_gets_a_warning
it copies_that_an_earlier_preload_takes_are_a_gap
it copies_that_the_drop_in_takes_are_a_gap
it reads_that_pass_it_by_are_a_gap_beside_many_that_do_not
it what_goes_through_sockets_and_pipes_is_a_gap
it much_of_one_kind_does_not_hide_another
