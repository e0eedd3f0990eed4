#!/usr/bin/env bash
# What `smartcopy profile` counts, and how it reports it.
# shellcheck source=tests/cli/profiled/common.bash
source "$SRCDIR/tests/cli/profiled/common.bash"

build_early() {
    build "$CC" early.so -shared -fPIC -Wl,-z,now "$sources/early.c"
}

the_window_has_exact_edges() {
    counts copies '[3,12288,0,0]' copy 4096 0 3
    counts copies '[3,12288,3,12288]' copy 4096 1 3
    counts copies '[1,4096,1,4096]' copy 4096 $((8192 + 31)) 1
    counts copies '[1,4096,0,0]' copy 4096 32 1
    counts copies '[1,4096,0,0]' copy 4096 4095 1
    counts copies '[1,2112,0,0]' copy 2112 1 1
    counts copies '[1,2113,1,2113]' copy 2113 1 1
    counts copies '[1,524287,1,524287]' copy 524287 15 1
    counts copies '[1,524288,0,0]' copy 524288 15 1
    reports .copies.spared_bytes 524288
    reports .sizes '[{"min":524288,"max":1048575,"calls":1,"bytes":524288}]'
}

the_sizes_in_the_window_are_those_of_the_glibc_in_each_process() {
    POSE_AS_GLIBC=2.31 counts copies '[1,1048576,1,1048576]' copy 1048576 16 1
    reports '[.verdict, .window.min_copy, .programs[].glibc_minor]' '["affected",4097,31]'
    POSE_AS_GLIBC=2.31 counts copies '[1,4096,0,0]' copy 4096 16 1
    POSE_AS_GLIBC=2.23 counts copies '[1,2048,1,2048]' copy 2048 16 1
    POSE_AS_GLIBC=2.23 counts copies '[1,10485760,0,0]' copy 10485760 16 1
    for version in 2.17 2.26 2.40 2.41.9000 2.100; do
        POSE_AS_GLIBC=$version counts copies '[1,8192,0,0]' copy 8192 16 1
    done
    profiles 0 -- sh -c './workload copy 1048576 16 1; POSE_AS_GLIBC=2.31 ./workload copy 1048576 16 2'
    reports '.copies | [.window_bytes, .spared_bytes]' '[2097152,1048576]'
}

a_program_that_brings_an_old_glibc_is_profiled() {
    local -A verdicts=([17]=clear [28]=affected)
    for minor in 17 28; do
        root=$SRCDIR/build/glibc/2.$minor/x86_64-conda-linux-gnu/sysroot
        [[ -d $root ]] || skip "glibc 2.$minor is not in build/glibc, where .ci/test puts it"
        build "$CC" old "$sources/mebibyte.c" --sysroot="$root" {-B,-L}"$root/usr/lib64" \
            -static-libgcc -Wl,--disable-new-dtags,-rpath,"$root/lib64" \
            -Wl,--dynamic-linker="$root/lib64/ld-linux-x86-64.so.2"
        profiles 0 -- ./old
        equal "$out$err" ''
        reports '[.verdict, .copies.window_bytes + .copies.spared_bytes]' \
            "[\"${verdicts[$minor]}\",1048576]"
    done
}

every_form_of_copy_counts() {
    counts copies '[8,32768,7,28672]' copy_forms
}

every_form_of_read_counts_from_the_file_offset() {
    counts reads '[11,45056,11,45056]' read_forms 16 0
    counts reads '[11,45056,11,45056]' read_forms 516 500
    counts reads '[11,45056,0,0]' read_forms 16 16
    counts reads '[11,45056,0,0]' read_forms 0 16
    counts reads '[1,650,1,250]' pieces
}

a_write_has_the_opposite_distance() {
    counts writes '[8,32768,8,32768]' write_forms 4080 0
    counts writes '[8,32768,8,32768]' write_forms 500 516
    counts writes '[8,32768,0,0]' write_forms 16 0
}

# The figures are those that strace shows for the program's own buffer.
streams_count_what_linux_moves_directly() {
    counts reads '[1,98304,1,98304]' read_stream 0 100000
    counts reads '[1,94208,1,94208]' read_stream 10 100000
    counts reads '[0,0,0,0]' read_stream 10 5000
    counts reads '[1,2093056,1,2093056]' read_stream 10 3000000
    equal "$out" 2097
    counts reads '[3,786432,3,786432]' stream_forms
    counts writes '[1,98304,1,98304]' write_stream 0 100000
    counts writes '[1,94208,1,94208]' write_stream 10 100000
    counts writes '[0,0,0,0]' write_stream 10 5000
    equal "$(wc -c <data)" 5010
}

errno_is_kept_and_pipes_are_not_judged() {
    counts reads '[1,100,0,0]' errors 1
    reports '[.reads.unjudged_bytes, .writes.unjudged_bytes]' '[100,100]'
}

fortify_checks_still_abort() {
    for which in 0 1 2; do
        profiles 134 -- ./workload overflow $which
        matches "$err" 'buffer overflow detected'
    done
}

threads_count_and_can_be_cancelled() {
    counts copies '[200004,1616384,4,16384]' threads
}

children_count_however_they_end() {
    counts copies '[5,20480,5,20480]' children
    reports '[.sites[] | [.symbol, .calls]]' '[["slow_copy",4],["copy",1]]'
    reports '[.programs[].starts]' '[2]'
}

signal_handlers_count() {
    profiles 0 -- ./workload signals
    reports '[.copies.window_calls, .sites[0].calls]' "[$out,$out]"
}

calls_from_resolvers_and_constructors_work_and_count() {
    build_early
    build "$CC" early "$sources/workload.c" -ldl -Wl,--no-as-needed "$PWD/early.so"
    for now in '' 1; do
        LD_BIND_NOW=$now profiles 0 -- ./early copy 0 0 0
        equal "$out $err" $'early\nearly early\nearly'
        reports '[.copies.calls, .copies.bytes, .reads.bytes]' '[4,24,2]'
    done
}

the_preload_never_calls_what_it_replaces() {
    need readelf
    lacks "$(readelf -rW "$preload")" ' _*(mem(cpy|move|pcpy|set)|f?read|f?write)(_chk)?[@ ]'
}

a_site_leads_to_its_line() {
    need addr2line
    build "$CC" fixed "$sources/workload.c" -ldl -no-pie
    for program in workload fixed; do
        profiles 0 -- ./$program copy 4096 1 1
        reports '.sites[] | [.kind, .symbol, .module]' "[\"copy\",\"copy\",\"$(pwd -P)/$program\"]"
        place=$(addr2line -e $program "$(printf %x "$(jq '.sites[0].offset' report.json)")")
        line=${place##*:}
        matches "$(sed -n "${line%% *}p" "$sources/workload.c")" 'memcpy\(to \+ number'
    done
}

stripped_files_and_unloaded_plugins_have_sites() {
    need strip
    strip -o stripped workload
    profiles 0 -- ./stripped copy 4096 1 1
    reports '.sites[] | [.symbol, .offset > 0]' '[null,true]'
    grep -q _dl_find_object "$preload" || skip "this glibc cannot name a plugin without a lock"
    build_early
    strip -o plugin.so early.so
    profiles 0 -- ./workload plugin "$PWD/plugin.so"
    reports '.sites[] | [.symbol, .module]' "[\"plugin_copy\",\"$PWD/plugin.so\"]"
}

the_verdict_follows_the_bytes() {
    profiles 0 -- ./workload copy 4096 0 256
    reports '[.verdict, .warning]' '["clear",null]'
    profiles 0 -- ./workload copy 4096 1 255
    reports .verdict '"negligible"'
    profiles 0 -- sh -c './workload copy 4096 1 256; ./workload copy 1048576 0 101'
    reports .verdict '"negligible"'
    exits 0 "$SMARTCOPY" profile -- ./workload copy 4096 1 256
    matches "$out" '4 KiB +256 +100.0% +100.0% +#+'
    matches "$out" 'copy +256 +1.00 MiB +workload\+0x[0-9a-f]+ in copy'
    matches "$out" 'inside libc.*io_uring.*Affected: 1.00 MiB'
}

the_advice_names_the_fix_for_each_kind() {
    exits 0 "$SMARTCOPY" profile -- ./workload copy 4096 1 256
    matches "$out" "For the copies: try 'smartcopy run'"
    exits 0 "$SMARTCOPY" profile -- ./workload read_stream 0 2000000
    matches "$out" "For the reads: try 'smartcopy run', whose io preload"
    exits 0 "$SMARTCOPY" profile -- ./workload write_stream 0 2000000
    matches "$out" 'For the writes: no preload'
    lacks "$out" 'smartcopy run'
}

a_spoiled_tally_harms_nobody() {
    exits 0 env LD_PRELOAD="$preload" SMARTCOPY_PROFILE="$PWD/data" ./workload copy_forms
    cmp data <(head -c 2M /dev/zero)
    # shellcheck disable=SC2016 # for the inner shell
    profiles 0 -- sh -c 'tr "\0" "\377" </dev/zero | head -c "$(wc -c <"$SMARTCOPY_PROFILE")" >junk
        exec env -u LD_PRELOAD cat junk 1<>"$SMARTCOPY_PROFILE"'
    reports '.sites | length' 20
}

odd_names_stay_text() {
    cp workload $'a"\e[2J\xff'
    profiles 0 -- ./$'a"\e[2J\xff' copy 4096 1 1
    reports '.sites[0].symbol' '"copy"'
    exits 0 "$SMARTCOPY" profile -- ./$'a"\e[2J\xff' copy 4096 1 1
    lacks "$out" $'\e'
}

wrong_calls_are_refused_before_the_program_runs() {
    exits 2 "$SMARTCOPY" profile
    matches "$err" 'needs a program'
    exits 2 "$SMARTCOPY" profile -- ./absent
    matches "$err" 'absent.*No such file'
    for options in '--duration soon' '--save no/such' --wrong; do
        # shellcheck disable=SC2086 # to split them
        exits 2 "$SMARTCOPY" profile $options -- touch ran
        matches "$err" "${options##* }"
    done
    [[ ! -e ran ]]
}

it the_window_has_exact_edges
it the_sizes_in_the_window_are_those_of_the_glibc_in_each_process
it a_program_that_brings_an_old_glibc_is_profiled
it every_form_of_copy_counts
it every_form_of_read_counts_from_the_file_offset
it a_write_has_the_opposite_distance
it streams_count_what_linux_moves_directly
it errno_is_kept_and_pipes_are_not_judged
it fortify_checks_still_abort
it threads_count_and_can_be_cancelled
it children_count_however_they_end
it signal_handlers_count
it calls_from_resolvers_and_constructors_work_and_count
it the_preload_never_calls_what_it_replaces
it a_site_leads_to_its_line
it stripped_files_and_unloaded_plugins_have_sites
it the_verdict_follows_the_bytes
it the_advice_names_the_fix_for_each_kind
it a_spoiled_tally_harms_nobody
it odd_names_stay_text
it wrong_calls_are_refused_before_the_program_runs
