#!/usr/bin/env bash
# What `smartcopy profile` counts, what it advises, and what it says that it missed.
# shellcheck source=tests/cli/profiled/common.bash
source "$SRCDIR/tests/cli/profiled/common.bash"

# counts KIND '[CALLS,BYTES,WINDOW_CALLS,WINDOW_BYTES]' WORKLOAD...
counts() {
    profiles 0 -- ./workload "${@:3}"
    reports ".$1 | [.calls, .bytes, .window_calls, .window_bytes]" "$2"
}

while read -r kind expected workload; do
    # shellcheck disable=SC2086 # to split it
    check "$kind of $workload" prepared counts "$kind" "$expected" $workload
done <<'END'
copies [15,61440,6,24576] copy 4096 0 1 4096 1 2 4096 8223 4 4096 32 8
copies [4,1052800,2,526400] copy 2112 1 1 2113 1 1 524287 15 1 524288 15 1
copies [8,32768,7,28672] copy_forms
copies [200004,1616384,4,16384] threads
copies [5,20480,5,20480] children
reads [11,45056,11,45056] read_forms 516 500
reads [11,45056,0,0] read_forms 0 16
reads [1,650,1,250] pieces
reads [1,94208,1,94208] read_stream 10 100000
reads [0,0,0,0] read_stream 10 5000
reads [1,96904,1,96904] read_stream 10 3000000
reads [3,786432,3,786432] stream_forms
reads [1,100,0,0] errors 1
writes [8,32768,8,32768] write_forms 500 516
writes [8,32768,0,0] write_forms 16 0
writes [1,94208,1,94208] write_stream 10 100000
END

# advises OPTIONS WORKLOAD...
advises() {
    [[ $(cat /sys/kernel/mm/transparent_hugepage/enabled) == *'[madvise]'* &&
        ! $(uname -r) =~ ^([1-5]|6\.0)\. ]] ||
        skip "huge pages are not in madvise mode here, or Linux is older than 6.1"
    profiles 0 -- ./workload "${@:2}"
    reports '.advice.command // "nothing" | sub(".* run (?<o>.*) -- .*"; .o)' "\"$1\""
    reports '.time | .page_faults > 8000 and .fault_share > 0.1' true
}

while read -r options workload; do
    check "the advice for $workload is $options" prepared advises "$options" "$workload"
done <<'END'
--huge-heap small_blocks
--huge-heap every_allocator
--prefault one_large_fill
nothing own_mapping
nothing in_a_thread
nothing sparse_table
END

test_a_huge_heap_is_not_advised_where_it_would_not_be_had() {
    POSE_AS_GLIBC=2.34 profiles 0 -- ./workload small_blocks
    reports .advice.command null
    exits 0 ./workload without_huge_pages "$SMARTCOPY" profile -- ./workload small_blocks
    matches "$out" 'nothing here would gain 5%'
}

# answers_first CONDITION_IN_INFO WORKLOAD...
answers_first() {
    exits 0 "$SMARTCOPY" profile -- ./workload "${@:2}"
    local answer=$'The cliff +[0-9]+%\nTry +[^\n]* run -- ./workload [^\n]*\nExpect [^\n]*'
    "$SMARTCOPY" info --json | jq -e "$1" || answer=$'(The cliff +0%\n)?Advice +nothing here would gain 5%'
    matches "$out" $'^Page faults +[0-9]+%[^\n]*\nCopies +[0-9]+%\n'"$answer"$'\nCheck +hyperfine '
    matches "$out" "125 MiB +workload\+0x[0-9a-f]+ in $2"
}

test_the_answer_comes_first_and_follows_this_cpu() {
    answers_first '.cpu.rep_movsb_cliff and .libc.exposed' copy 65536 8 2000
    answers_first '.cpu.rep_movsb_cliff and .cpu.erms' slow_reads
}

test_the_cliff_is_no_reason_for_a_fix_that_is_on() {
    profiles 0 -- "$SMARTCOPY" run --memcpy -- ./workload copy 65536 8 2000
    reports '[.advice.command, .time.cliff_share < 0.01, .verdict]' '[null,true,"affected"]'
}

test_the_check_runs_the_same_words() {
    local words=(printf '%s|' "it's" "\$HOME *" $'two\nlines\e[2J\xff')
    exits 0 "$SMARTCOPY" profile --output report -- "${words[@]}"
    local expected=$out
    lacks "$(<report)" $'\e'
    # shellcheck disable=SC2317 # the line calls it
    hyperfine() { "$4" -c "${*: -2:1}; ${*: -1}"; }
    equal "$(eval "$(sed -n 's/^Check *//p' report)")" "$expected$expected"
}

test_the_json_keeps_its_keys() {
    profiles 0 -- ./workload copy 4096 1 1
    # shellcheck disable=SC2016 # for jq
    reports '[paths(type != "object" and type != "array") | map(strings) | join(".")] as $all |
        "verdict warning command pid seconds exit_status signal running unseen_bytes cannot_see '"$(
            echo programs.{path,starts,glibc_minor} window.{min,max}_{distance,copy} \
                {copies,reads,writes}.{,window_}{calls,bytes} {copies,reads,writes}.verdict \
                copies.spared_bytes {reads,writes}.unjudged_bytes fresh.{{,copy_,fill_,read_}bytes,min_call} \
                prefault.{suggested,bytes,why_not} sizes.{min,max,calls,bytes} \
                sites.{kind,calls,bytes,module,offset,symbol,symbol_offset}
        )"'" | split(" ") - $all' '[]'
    reports '[.verdict, .sizes]' '["negligible",[{"min":4096,"max":8191,"calls":1,"bytes":4096}]]'
}

test_the_window_is_that_of_the_glibc_in_each_process() {
    POSE_AS_GLIBC=2.31 counts copies '[2,1052672,1,1048576]' copy 1048576 16 1 4096 16 1
    reports '[.window.min_copy, .programs[].glibc_minor, .copies.spared_bytes]' '[4097,31,4096]'
    POSE_AS_GLIBC=2.100 counts copies '[1,8192,0,0]' copy 8192 16 1
}

test_a_program_that_brings_an_old_glibc_is_profiled() {
    local -A slow=([17]=0 [28]=1048576)
    for minor in 17 28; do
        compiler_for 2.$minor
        CC=${compiler[*]} build old "$sources/mebibyte.c"
        profiles 0 -- ./old
        equal "$out$err" ''
        reports '.copies | [.bytes, .window_bytes]' "[1048576,${slow[$minor]}]"
    done
}

test_each_writer_counts_the_fresh_pages_that_it_fills() {
    profiles 0 -- ./workload fresh_forms
    reports '.fresh | [.copy_bytes, .fill_bytes, .read_bytes, .bytes] | map(. / 1048576 | round)' '[1,3,5,9]'
}

test_fortify_checks_still_abort() {
    for which in 0 1 2; do
        profiles 134 -- ./workload overflow $which
        matches "$err" 'buffer overflow detected'
    done
}

test_signal_handlers_count() {
    profiles 0 -- ./workload signals
    reports '[.copies.window_calls, .sites[0].calls]' "[$out,$out]"
}

test_calls_from_resolvers_and_constructors_work() {
    build early.so -shared -fPIC -Wl,-z,now "$sources/early.c"
    build early workload.o -ldl -Wl,--no-as-needed "$PWD/early.so"
    for now in '' 1; do
        LD_BIND_NOW=$now profiles 0 -- ./early copy
        equal "$out $err" $'early\nearly early\nearly'
    done
    need readelf
    lacks "$(readelf -rW "$preload")" ' _*(mem(cpy|move|pcpy|set)|f?read|f?write|malloc|free)(_chk)?[@ ]'
}

test_a_site_leads_to_its_line_in_a_program_or_a_plugin() {
    need addr2line
    build fixed workload.o -ldl -no-pie
    for program in workload fixed; do
        profiles 0 -- ./$program copy 4096 1 1
        reports '.sites[] | [.kind, .symbol, .module]' "[\"copy\",\"copy\",\"$(pwd -P)/$program\"]"
        place=$(addr2line -e $program "$(printf %x "$(jq '.sites[0].offset' report.json)")")
        line=${place##*:}
        matches "$(sed -n "${line%% *}p" "$sources/workload.c")" 'memcpy\(to \+ number'
    done
    grep -q _dl_find_object "$preload" || skip "this glibc cannot name a plugin without a lock"
    build plugin.so -s -shared -fPIC -Wl,-z,now "$sources/early.c"
    profiles 0 -- ./workload plugin "$PWD/plugin.so"
    reports '.sites[0] | [.symbol, .module]' "[\"plugin_copy\",\"$PWD/plugin.so\"]"
}

test_a_spoiled_tally_harms_nobody() {
    exits 0 env LD_PRELOAD="$preload" SMARTCOPY_PROFILE="$PWD/data" ./workload copy_forms
    cmp data <(head -c 2M /dev/zero)
    # shellcheck disable=SC2016 # for the inner shell
    profiles 0 -- sh -c 'tr "\0" "\377" </dev/zero | head -c "$(wc -c <"$SMARTCOPY_PROFILE")" >junk
        exec env -u LD_PRELOAD cat junk 1<>"$SMARTCOPY_PROFILE"'
    reports '.sites | length' 20
}

# misses WARNING COMMAND...
misses() {
    profiles 0 -- "${@:2}"
    matches "$err" "warning: .*$1"
    reports .verdict '"unknown"'
}

test_a_child_that_is_not_reached_is_named_however_it_was_started() {
    build_static
    for name in {a..f}; do ln static "$name"; done
    misses "the child 'a', among others" ./workload launch ./{a..f}
    reports .unseen_programs '["a","b","c","d","e","f"]'
    misses "the child 'workload'" sh -c './workload copy; env -i ./workload copy; ./workload copy'
}

test_scripts_the_loader_and_failed_starts_are_no_gap() {
    printf '#!/bin/sh\nexit 0\n' >script
    echo 'exit 0' >bare-script
    chmod +x script bare-script
    profiles 0 -- sh -c './workload launch ./absent true ./script ./bare-script ./absent true
        /lib64/ld-linux-x86-64.so.2 ./workload copy'
    reports '[.warning, .unseen_programs]' '[null,[]]'
}

test_copies_that_go_elsewhere_are_a_gap() {
    build_static
    misses 'static is statically linked' ./static
    echo 'void *memcpy(void *d, const void *s, unsigned long n) {
        while (n--) ((volatile char *)d)[n] = ((const char *)s)[n];
        return d; }' >own.c
    build own workload.o own.c -ldl
    misses 'own has a memcpy of its own' env ./own copy
    build own.so -shared -fPIC own.c
    LD_PRELOAD=$PWD/own.so misses 'another preload takes the copies' ./workload copy
}

test_a_seccomp_filter_meets_no_call_of_the_profilers() {
    local programs=$BUILDDIR/tests/preload stat=4 getrusage=98 mincore=27 reboot=169
    misses 'guards set up a sandbox' "$programs/guards" filtered_by_prctl
    misses 'jail set up a sandbox' "$programs/jail" not $stat $getrusage $mincore ./workload every_allocator
    exits 2 "$programs/jail" not $mincore "$SMARTCOPY" profile ./workload every_allocator
    matches "$err" 'cannot profile: a seccomp filter'
    exits 0 "$programs/jail" not $reboot "$SMARTCOPY" profile ./workload every_allocator
}

check_each_test prepared
